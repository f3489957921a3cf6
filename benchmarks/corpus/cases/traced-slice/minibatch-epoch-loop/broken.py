import jax
import jax.numpy as jnp

BATCH = 2


def take_batch(data, start):
    return jax.tree.map(lambda col: col[start : start + BATCH], data)


def epoch_total(data):
    def body(i, total):
        batch = take_batch(data, i * BATCH)
        return total + jnp.sum(batch["x"].sum(-1) * batch["weight"])

    return jax.lax.fori_loop(0, len(data["x"]) // BATCH, body, 0.0)


total = epoch_total({"x": jnp.ones((6, 3)), "weight": jnp.arange(6.0)})
assert total == 45.0

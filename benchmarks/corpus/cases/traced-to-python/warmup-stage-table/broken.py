import jax
import jax.numpy as jnp
import optax

STAGE_RATES = [0.1, 0.5, 0.25]


def schedule(count):
    stage = jnp.minimum(count // 2, 2)
    return STAGE_RATES[stage]


tx = optax.sgd(schedule)


@jax.jit
def step(w, state):
    updates, state = tx.update(jax.grad(jnp.sum)(w), state)
    return optax.apply_updates(w, updates), state


w = jnp.zeros(2)
state = tx.init(w)
for _ in range(5):
    w, state = step(w, state)
assert jnp.allclose(w, -1.45)

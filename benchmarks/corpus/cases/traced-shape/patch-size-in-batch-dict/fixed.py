from functools import partial

import jax
import jax.numpy as jnp


def collate(rows):
    return {"signal": jnp.array(rows), "patch": 2}


@partial(jax.jit, static_argnames="patch")
def embed(weights, batch, patch):
    signal = batch["signal"]
    patches = signal.reshape(len(signal), -1, patch)
    return patches @ weights


batch = collate([[1.0, 2.0, 3.0, 4.0], [0.0, 1.0, 0.0, 2.0]])
tokens = embed(jnp.array([1.0, 10.0]), batch, batch["patch"])
assert jnp.allclose(tokens, jnp.array([[21.0, 43.0], [10.0, 20.0]]))

"""A pooled embedding divides by the length of a sequence that is all padding."""
import jax
import jax.numpy as jnp

def window(offsets):
    return jnp.where(offsets == 0, 1.0, jnp.sin(offsets) / offsets)

def pool(vectors, present):
    total = jnp.sum(vectors * present[:, None], axis=0)
    return total / present.sum()  # culprit

def encode(table, ids):
    vectors = table[ids] * window(jnp.arange(len(ids), dtype=float))[:, None]
    return jnp.tanh(pool(vectors, ids > 0))

function = jax.jit(jax.vmap(encode, in_axes=(None, 0)))
args = (jnp.arange(8.0).reshape(4, 2), jnp.array([[1, 3, 0], [0, 0, 0]]))

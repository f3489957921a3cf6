import jax
import jax.numpy as jnp

heights = jnp.arange(9.0).reshape(3, 3)
cells = jnp.array([(r, c) for r in range(2) for c in range(2)])

def diagonal_rise(k):
    r, c = cells[k]
    return heights[r + 1, c + 1] - heights[r, c]

rises = jax.vmap(diagonal_rise)(jnp.arange(4))
assert rises.tolist() == [4.0, 4.0, 4.0, 4.0]

import jax
import jax.numpy as jnp
from flax import nnx

cells = nnx.vmap(lambda k: nnx.GRUCell(3, 2, rngs=nnx.Rngs(k)))(jax.random.split(jax.random.key(0), 4))

@nnx.vmap
def advance(cell, memory, reading):
    return cell(memory, reading)[0]

memory = advance(cells, jnp.zeros((4, 2)), jnp.ones(3))
assert memory.shape == (4, 2)

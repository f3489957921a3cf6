import jax.numpy as jnp
from flax import nnx

norm = nnx.LayerNorm(4, rngs=nnx.Rngs(0))

@nnx.jit
def standardise(norm, tokens):
    return nnx.vmap(lambda layer, row: layer(row), in_axes=(None, 0))(norm, tokens)

result = standardise(norm, jnp.arange(12.0).reshape(3, 4))
assert jnp.allclose(result.mean(-1), 0.0, atol=1e-5)

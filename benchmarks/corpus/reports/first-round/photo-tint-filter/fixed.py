import jax.numpy as jnp
from flax import nnx

tint = nnx.Linear(3, 3, kernel_init=nnx.initializers.ones, rngs=nnx.Rngs(0))


@nnx.jit(out_shardings=None)
def recolour(layer, pixels):
    return jnp.clip(layer(pixels), 0.0, 1.0)


result = recolour(tint, jnp.full((4, 3), 0.25))
assert result.shape == (4, 3)
assert jnp.allclose(result, 0.75)

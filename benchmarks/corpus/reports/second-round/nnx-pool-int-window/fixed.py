import jax.numpy as jnp
from flax import nnx

class Stem(nnx.Module):
    def __init__(self, rngs):
        self.conv = nnx.Conv(1, 3, (3, 3), rngs=rngs)

    def __call__(self, scans):
        return nnx.max_pool(self.conv(scans), window_shape=(2, 2), strides=(2, 2))

maps = Stem(nnx.Rngs(0))(jnp.ones((2, 8, 8, 1)))
assert maps.shape == (2, 4, 4, 3)

import jax.numpy as jnp
from flax import nnx


class Thaw(nnx.Module):
    def __init__(self, widths, rngs):
        self.depth = len(widths) - 1
        for i in range(self.depth):
            setattr(self, f"layer{i}", nnx.Linear(widths[i], widths[i + 1], rngs=rngs))

    def __call__(self, x):
        for i in range(self.depth):
            x = getattr(self, f"layer{i}")(x)
        return x


model = Thaw([3, 4, 1], nnx.Rngs(0))
assert model(jnp.ones((2, 3))).shape == (2, 1)

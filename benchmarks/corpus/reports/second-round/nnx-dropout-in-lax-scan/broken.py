import jax
import jax.numpy as jnp
from flax import nnx

class Cell(nnx.Module):
    def __init__(self, rngs):
        self.mix = nnx.Linear(3, 3, rngs=rngs)
        self.drop = nnx.Dropout(0.2, rngs=rngs)

    def __call__(self, frame):
        return self.drop(self.mix(frame))

cell = Cell(nnx.Rngs(0))
frames = jnp.ones((6, 3))
_, outputs = jax.lax.scan(lambda c, frame: (c, cell(frame)), None, frames)
assert outputs.shape == (6, 3)

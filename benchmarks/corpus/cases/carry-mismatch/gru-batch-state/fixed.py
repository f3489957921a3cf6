import jax
import jax.numpy as jnp
from flax import nnx


class Recurrent(nnx.Module):
    def __init__(self, rngs):
        self.inp = nnx.Linear(3, 4, kernel_init=nnx.initializers.ones, rngs=rngs)

    def __call__(self, frames):
        def cell(hidden, drive):
            hidden = 0.5 * hidden + drive
            return hidden, hidden

        hidden = jnp.zeros((frames.shape[1], 4))
        return jax.lax.scan(cell, hidden, self.inp(frames))[0]


summary = Recurrent(nnx.Rngs(0))(jnp.ones((3, 2, 3)))
assert summary.shape == (2, 4)
assert jnp.allclose(summary, 5.25)

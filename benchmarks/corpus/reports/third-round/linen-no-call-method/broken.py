import flax.linen as nn
import jax
import jax.numpy as jnp

class Codec(nn.Module):
    def setup(self):
        self.squeeze = nn.Dense(2)

    def encode(self, frames):
        return self.squeeze(frames)

frames = jnp.ones((3, 6))
variables = Codec().init(jax.random.key(0), frames)
assert Codec().apply(variables, frames, method="encode").shape == (3, 2)

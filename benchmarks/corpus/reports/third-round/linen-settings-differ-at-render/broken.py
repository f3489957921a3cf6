import flax.linen as nn
import jax
import jax.numpy as jnp

class Field(nn.Module):
    bands: int = 2

    @nn.compact
    def __call__(self, points):
        waves = [jnp.sin(2.0**k * points) for k in range(self.bands)]
        return nn.Dense(3, name="colour")(jnp.concatenate(waves, -1))

points = jnp.ones((5, 3))
trained = Field(bands=4).init(jax.random.key(0), points)

viewer = Field()
assert viewer.apply(trained, points).shape == (5, 3)

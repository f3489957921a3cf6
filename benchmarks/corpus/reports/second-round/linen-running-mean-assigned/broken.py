import flax.linen as nn
import jax
import jax.numpy as jnp

class Centring(nn.Module):
    def setup(self):
        self.centre = self.variable("tracking", "centre", jnp.zeros, (3,))

    def __call__(self, codes):
        self.centre = 0.5 * self.centre.value + 0.5 * codes.mean(0)
        return codes

codes = jnp.full((2, 3), 4.0)
variables = Centring().init(jax.random.key(0), codes)
assert jnp.allclose(variables["tracking"]["centre"], 2.0)

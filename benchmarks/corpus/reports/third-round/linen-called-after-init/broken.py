import flax.linen as nn
import jax
import jax.numpy as jnp

class Tempered(nn.Module):
    def setup(self):
        self.heat = self.param("heat", nn.initializers.ones, ())

    def __call__(self, logits):
        return nn.softmax(logits / self.heat)

tempered = Tempered()
logits = jnp.zeros(4)
variables = tempered.init(jax.random.key(0), logits)
chances = tempered(logits)
assert jnp.allclose(chances, 0.25)

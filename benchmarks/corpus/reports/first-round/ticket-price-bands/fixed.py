import flax.linen as nn
import jax
import jax.numpy as jnp

class Pricer(nn.Module):
    def setup(self):
        self.bands = jnp.array([10.0, 20.0, 35.0])
        self.chooser = nn.Dense(3, kernel_init=nn.initializers.zeros)

    def __call__(self, seat):
        return nn.softmax(self.chooser(seat)) @ self.bands


seat = jnp.ones(4)
pricer = Pricer()
variables = pricer.init(jax.random.key(0), seat)
discount = pricer.bind(variables).bands.max() - pricer.apply(variables, seat)
assert jnp.allclose(discount, 35.0 - 65.0 / 3)

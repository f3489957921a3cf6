import flax.linen as nn
import jax
import jax.numpy as jnp

class Pricer(nn.Module):
    @nn.compact
    def __call__(self, listing):
        hidden = nn.tanh(nn.Dense(8)(listing))
        return nn.Dense(1)(hidden)

listings = jnp.ones((10, 7))
variables = Pricer().init(jax.random.key(0), jnp.zeros((1, 6)))
prices = Pricer().apply(variables, listings)
assert prices.shape == (10, 1)
assert variables["params"]["Dense_0"]["kernel"].shape == (7, 8)

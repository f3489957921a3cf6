import flax.linen as nn
import jax
import jax.numpy as jnp

class Taster(nn.Module):
    @nn.compact
    def __call__(self, notes):
        return nn.Dense(1, kernel_init=nn.initializers.ones)(notes)


notes = jnp.ones((2, 4))
model = Taster
variables = model.init(jax.random.key(0), notes)
scores = model.apply(variables, notes)
assert scores.tolist() == [[4.0], [4.0]]

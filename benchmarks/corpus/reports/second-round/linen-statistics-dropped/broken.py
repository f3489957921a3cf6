import flax.linen as nn
import jax
import jax.numpy as jnp

class Scorer(nn.Module):
    @nn.compact
    def __call__(self, rows):
        hidden = nn.BatchNorm(use_running_average=True)(nn.Dense(6)(rows))
        return nn.Dense(1)(nn.relu(hidden))

rows = jnp.ones((4, 3))
variables = Scorer().init(jax.random.key(0), rows)
scores = Scorer().apply({"params": variables["params"]}, rows)
assert scores.shape == (4, 1)

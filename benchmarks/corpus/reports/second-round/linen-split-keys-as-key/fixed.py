import flax.linen as nn
import jax
import jax.numpy as jnp

class Noisy(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.Dropout(0.3, deterministic=False)(nn.Dense(4)(x))

weight_key = jax.random.PRNGKey(0)
_, noise_key = jax.random.split(jax.random.PRNGKey(1))
variables = Noisy().init({"params": weight_key, "dropout": noise_key}, jnp.ones((2, 5)))
assert variables["params"]["Dense_0"]["kernel"].shape == (5, 4)

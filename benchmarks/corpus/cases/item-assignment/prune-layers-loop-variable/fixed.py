import flax.linen as nn
import jax
import jax.numpy as jnp


class Probe(nn.Module):
    @nn.compact
    def __call__(self, x):
        x = nn.Dense(4, name="hidden")(x)
        return nn.Dense(2, name="readout")(nn.relu(x))


def silence_first_input(params):
    for layer in params.values():
        kernel = layer["kernel"]
        layer["kernel"] = kernel.at[0].set(0.0)
    return params


model = Probe()
params = model.init(jax.random.key(0), jnp.ones(3))["params"]
params = silence_first_input(params)
out = model.apply({"params": params}, jnp.array([5.0, 0.0, 0.0]))
assert jnp.all(params["readout"]["kernel"][0] == 0)
assert jnp.allclose(out, 0.0)

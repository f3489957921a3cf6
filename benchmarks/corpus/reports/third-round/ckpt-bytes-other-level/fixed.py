import flax.linen as nn
import jax
import jax.numpy as jnp
from flax import serialization

layer = nn.Dense(2)
variables = layer.init(jax.random.key(0), jnp.ones(3))
blob = serialization.to_bytes(variables["params"])

fresh = layer.init(jax.random.key(1), jnp.ones(3))
loaded = serialization.from_bytes(fresh["params"], blob)
assert jnp.allclose(loaded["kernel"], variables["params"]["kernel"])

import flax.linen as nn
import jax
import jax.numpy as jnp


class Counter(nn.Module):
    @nn.compact
    def __call__(self, burrows):
        return nn.Dense(2, name="head")(burrows)


variables = Counter().init(jax.random.key(0), jnp.ones(3))
shapes = jax.tree.map(jnp.shape, variables["params"])
kernel_shape = shapes["Dense_0"]["kernel"]
assert kernel_shape == (3, 2)

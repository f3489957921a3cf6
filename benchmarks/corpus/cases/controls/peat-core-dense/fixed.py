import flax.linen as nn
import jax
import jax.numpy as jnp


class Carbon(nn.Module):
    @nn.compact
    def __call__(self, core):
        return nn.Dense(1, use_bias=False, kernel_init=nn.initializers.ones)(core)


core = jnp.array([1.0, 2.0, 3.0])
variables = Carbon().init(jax.random.key(0), core)
assert Carbon().apply(variables, core).tolist() == [6.0]

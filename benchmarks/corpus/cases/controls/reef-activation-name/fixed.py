import flax.linen as nn
import jax
import jax.numpy as jnp


class Cover(nn.Module):
    activation: str

    @nn.compact
    def __call__(self, survey):
        hidden = nn.Dense(1, kernel_init=nn.initializers.ones)(survey)
        return getattr(nn, self.activation)(hidden)


model = Cover("relu")
out, _ = jax.jit(model.init_with_output)(jax.random.key(0), jnp.array([1.0, -3.0]))
assert out.tolist() == [0.0]

import flax.linen as nn
import jax
import jax.numpy as jnp


class Tower(nn.Module):
    widths: tuple

    @nn.compact
    def __call__(self, x):
        for depth in range(len(self.widths)):
            x = nn.Dense(self.widths[depth], kernel_init=nn.initializers.ones)(x)
        return x


tower = Tower(widths=(4, 2))
out, _ = jax.jit(tower.init_with_output)(jax.random.key(0), jnp.ones(3))
assert out.tolist() == [12.0, 12.0]

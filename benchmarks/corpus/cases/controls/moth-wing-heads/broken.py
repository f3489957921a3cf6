import flax.linen as nn
import jax
import jax.numpy as jnp


class SplitHeads(nn.Module):
    width: int
    heads: int

    @nn.compact
    def __call__(self, x):
        if self.width % self.heads:
            raise ValueError(f"axis of size {self.width} is incompatible with {self.heads} heads")
        return nn.Dense(self.width)(x).reshape(self.heads, -1)


model = SplitHeads(width=8, heads=3)
out, variables = model.init_with_output(jax.random.key(0), jnp.ones(5))
assert out.shape == (4, 2)

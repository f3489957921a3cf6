import flax.linen as nn
import jax
import jax.numpy as jnp

class Residual(nn.Module):
    @nn.compact
    def __call__(self, tokens):
        self.width = tokens.shape[-1]
        return tokens + nn.Dense(self.width)(nn.gelu(tokens))

tokens = jnp.ones((2, 5))
out, _ = Residual().init_with_output(jax.random.key(0), tokens)
assert out.shape == (2, 5)

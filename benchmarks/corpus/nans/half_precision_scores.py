"""Attention scores are computed in float16 and overflow."""
# After https://github.com/karpathy/nanoGPT/issues/136
import flax.linen as nn
import jax
import jax.numpy as jnp

class Attention(nn.Module):
    @nn.compact
    def __call__(self, tokens):
        queries = nn.Dense(8, dtype=jnp.float16, kernel_init=nn.initializers.ones)(tokens)
        scores = queries @ queries.T  # culprit
        return nn.softmax(scores / 8**0.5) @ tokens

function = jax.jit(Attention().apply)
tokens = jnp.linspace(10.0, 60.0, 12).reshape(3, 4)
args = (Attention().init(jax.random.key(0), jnp.zeros((3, 4))), tokens)

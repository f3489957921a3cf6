import jax
import jax.numpy as jnp
from flax import nnx

def attend(tokens, key):
    return nnx.dot_product_attention(
        tokens, tokens, tokens, dropout_rate=0.1, deterministic=False,
    )

tokens = jnp.ones((1, 5, 2, 4))
mixed = attend(tokens, jax.random.key(0))
assert mixed.shape == tokens.shape

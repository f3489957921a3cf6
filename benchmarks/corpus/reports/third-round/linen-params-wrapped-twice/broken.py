import flax.linen as nn
import jax
import jax.numpy as jnp

class Listener(nn.Module):
    @nn.compact
    def __call__(self, audio):
        return nn.Conv(4, (5,))(audio).mean(1)

audio = jnp.ones((2, 16, 1))
weights = Listener().init(jax.random.key(0), audio)

def loudness(weights):
    return jnp.sum(Listener().apply({"params": weights}, audio) ** 2)

assert loudness(weights) > 0

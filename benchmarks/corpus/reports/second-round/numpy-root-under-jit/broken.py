import jax
import jax.numpy as jnp
import numpy as np

def separation(a, b):
    return np.sqrt(((a - b) ** 2).sum())

@jax.jit
def delay(sender, speed):
    return separation(sender, np.zeros(2)) / speed

assert jnp.allclose(delay(jnp.array([5.0, 12.0]), 2.0), 6.5)

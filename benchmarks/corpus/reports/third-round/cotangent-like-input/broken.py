import jax
import jax.numpy as jnp

mixing = jnp.array([[1.0, 0.0, 2.0], [0.0, 3.0, 1.0]])

def mix(sources):
    return mixing @ sources

sources = jnp.ones(3)
heard, pullback = jax.vjp(mix, sources)
seed = jnp.ones_like(sources)
(influence,) = pullback(seed)
assert influence.tolist() == [1.0, 3.0, 3.0]

import haiku as hk
import jax
import jax.numpy as jnp

def embed(rows):
    return hk.Linear(4)(rows)

network = hk.transform(embed)
rows = jnp.ones((2, 3))
key = hk.next_rng_key()
weights = network.init(key, rows)
assert network.apply(weights, None, rows).shape == (2, 4)

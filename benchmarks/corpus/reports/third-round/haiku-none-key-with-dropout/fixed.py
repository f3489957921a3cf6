import haiku as hk
import jax
import jax.numpy as jnp

def denoise(frames):
    hidden = hk.dropout(hk.next_rng_key(), 0.1, hk.Linear(6)(frames))
    return hk.Linear(3)(hidden)

network = hk.transform(denoise)
frames = jnp.ones((2, 3))
weights = network.init(jax.random.key(0), frames)
clean = network.apply(weights, jax.random.key(1), frames)
assert clean.shape == (2, 3)

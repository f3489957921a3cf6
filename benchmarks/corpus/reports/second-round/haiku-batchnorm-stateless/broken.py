import haiku as hk
import jax
import jax.numpy as jnp

def encode(waves):
    hidden = hk.Conv1D(4, 3)(waves)
    return hk.BatchNorm(True, True, 0.9)(hidden, is_training=True)

waves = jnp.ones((2, 8, 1))
encoder = hk.transform(encode)
weights = encoder.init(jax.random.key(0), waves)
assert weights["conv1_d"]["w"].shape == (3, 1, 4)

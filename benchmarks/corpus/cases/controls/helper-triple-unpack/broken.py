import jax.numpy as jnp
from jax import lax


def correct(mean, variance, reading, noise=1.0):
    gain = variance / (variance + noise)
    return mean + gain * (reading - mean), (1 - gain) * variance, gain


def track(readings):
    def step(belief, reading):
        mean, variance = correct(*belief, reading)
        return (mean, variance), mean

    return lax.scan(step, (0.0, 1.0), readings)[1]


means = track(jnp.array([2.0, 4.0]))
assert jnp.allclose(means, jnp.array([1.0, 2.0]))

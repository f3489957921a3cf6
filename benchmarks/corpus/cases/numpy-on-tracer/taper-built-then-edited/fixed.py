import jax
import jax.numpy as jnp
import numpy as np

LAGS = np.arange(4.0)


def taper(width):
    window = jnp.exp(-LAGS / width)
    window = window.at[0].multiply(0.5)
    return window


def correlation_time(width, autocorrelation):
    return 2 * jnp.dot(taper(width), autocorrelation)


acf = jnp.array([1.0, 0.5, 0.0, 0.0])
tau, slope = jax.value_and_grad(correlation_time)(1.0, acf)
assert np.isclose(tau, 1 + np.exp(-1))
assert np.isclose(slope, np.exp(-1))

import jax
import jax.numpy as jnp
from jax.scipy.special import gammaln


def log_density(wait, shape, rate):
    kernel = (shape - 1) * jnp.log(wait) - rate * wait
    return kernel + shape * jnp.log(rate) - gammaln(shape)


def nll(theta, waits):
    return -jnp.mean(log_density(waits, **theta))


score = jax.grad(nll)({"shape": 1.0, "rate": 1.0}, jnp.ones(5))
assert jnp.allclose(score["shape"], -0.5772157, atol=1e-4)
assert jnp.allclose(score["rate"], 0.0)

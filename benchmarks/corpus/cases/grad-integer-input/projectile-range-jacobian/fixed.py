import jax.numpy as jnp
from jax import jacfwd


def landing(gravity, launch):
    flight = 2 * launch[1] / gravity
    return jnp.stack([launch[0] * flight, flight])


def spread(launch, covariance, gravity=10.0):
    jacobian = jacfwd(landing, argnums=1)(gravity, launch)
    return jacobian @ covariance @ jacobian.T


launch = jnp.array([10.0, 5.0])
uncertainty = spread(launch, covariance=jnp.eye(2))
assert jnp.allclose(uncertainty[0, 0], 5.0)

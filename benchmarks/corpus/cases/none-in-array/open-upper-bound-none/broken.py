import jax
import jax.numpy as jnp

LIMITS = {
    "porosity": (0.0, 1.0),
    "permeability": (0.0, None),
    "skin": (-5.0, 5.0),
}


def project(theta):
    bounds = jnp.stack([jnp.stack(pair) for pair in LIMITS.values()])
    return jnp.clip(theta, bounds[:, 0], bounds[:, 1])


def descend(theta, target):
    slope = jax.grad(lambda t: jnp.sum((t - target) ** 2))(theta)
    return project(theta - 0.5 * slope)


theta = descend(jnp.zeros(3), jnp.array([2.0, 300.0, -1.0]))
assert theta.tolist() == [1.0, 300.0, -1.0]

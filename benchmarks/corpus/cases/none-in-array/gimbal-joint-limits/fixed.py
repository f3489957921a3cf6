import jax.numpy as jnp
from jax import lax

BOUNDS = [(-1.0, 1.0), (0.0, None), (-0.5, 0.5)]


def make_step(bounds):
    lower, upper = zip(*bounds)
    upper = [jnp.inf if limit is None else limit for limit in upper]

    def step(angles, command):
        angles = jnp.maximum(angles + command, jnp.array(lower))
        return jnp.minimum(angles, jnp.array(upper)), None

    return step


angles, _ = lax.scan(make_step(BOUNDS), jnp.zeros(3), jnp.ones((4, 3)))
assert angles.tolist() == [1.0, 4.0, 0.5]

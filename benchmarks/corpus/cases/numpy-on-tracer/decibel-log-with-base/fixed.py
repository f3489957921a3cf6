import math

import jax
import jax.numpy as jnp

REFERENCE = 1e-2


def decibels(power):
    return 10 * jnp.log10(power / REFERENCE)


def level_at(distance, source):
    return decibels(source / (4 * math.pi * distance**2))


levels = jax.vmap(level_at, (0, None))(jnp.array([1.0, 10.0]), 4 * math.pi)
assert jnp.allclose(levels, jnp.array([20.0, 0.0]), atol=1e-4)

import jax.numpy as jnp
from jax import vmap

LIFT = jnp.array([0.0, 0.4, 1.0, 1.2])
SPACING = 5.0


def locate(angle):
    position = angle / SPACING
    cell = position.astype(int)
    return cell, position - cell


def lift_coefficient(angle):
    cell, fraction = locate(angle)
    return LIFT[cell] * (1 - fraction) + LIFT[cell + 1] * fraction


lift = vmap(lift_coefficient)(jnp.array([2.5, 7.5, 12.5]))
assert jnp.allclose(lift, jnp.array([0.2, 0.7, 1.1]))

import jax
import jax.numpy as jnp


def strain_energy(displacement):
    return jnp.sum(displacement**4) / 4


def hvp(fun, point, direction):
    _, product = jax.jvp(jax.grad(fun), (point,), (direction,))
    return product


def stiffness_along_first(point):
    direction = jnp.array([1.0, 0.0, 0.0])
    return direction @ hvp(strain_energy, point, direction)


stiffness = stiffness_along_first(jnp.array([2.0, 1.0, 1.0]))
assert stiffness == 12.0

import jax
import jax.numpy as jnp

STIFFNESS = jnp.array([[2.0, -1.0, 0.0], [-1.0, 2.0, -1.0], [0.0, -1.0, 2.0]])


def strain_energy(u):
    return 0.5 * u * (STIFFNESS @ u)


def potential(u, load):
    return strain_energy(u) - load @ u


def imbalance(u, load):
    return -jax.grad(potential)(u, load)


force = imbalance(jnp.array([1.0, 2.0, 1.0]), jnp.array([1.0, 2.0, 3.0]))
assert jnp.allclose(force, jnp.array([1.0, 0.0, 3.0]))

import jax.numpy as jnp
from jax import value_and_grad

PAULI_Z = jnp.array([[1.0, 0.0], [0.0, -1.0]])


def prepare(theta):
    return jnp.array([jnp.cos(theta / 2), -1j * jnp.sin(theta / 2)])


def energy(theta, hamiltonian):
    ket = prepare(theta)
    return jnp.vdot(ket, hamiltonian @ ket).real


level, slope = value_and_grad(energy)(jnp.pi / 2, hamiltonian=PAULI_Z)
assert jnp.allclose(level, 0.0, atol=1e-6)
assert jnp.allclose(slope, -1.0)

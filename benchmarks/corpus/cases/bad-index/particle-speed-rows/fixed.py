import jax.numpy as jnp
from jax import jit, vmap


def kinetic(phase, mass):
    momentum = phase[2:]
    return jnp.sum(momentum**2) / (2 * mass)


@jit
def temperature(gas):
    energies = vmap(kinetic)(gas["phase"], gas["mass"])
    return energies.mean()


gas = {"phase": jnp.array([[0.0, 0.0, 3.0, 4.0], [1.0, 1.0, 0.0, 2.0]]), "mass": jnp.array([2.5, 2.0])}
reading = temperature(gas)
assert reading == 3.0

import jax
import jax.numpy as jnp
import numpy as np

FORMAL = {"Na": 1.0, "Cl": -1.0}


def build(species):
    charges = np.array([FORMAL.get(name) for name in species])
    return {"charges": charges, "positions": np.arange(len(species), dtype=float)}


@jax.checkpoint
def field_energy(cell, field):
    return -field * jnp.dot(cell["charges"], cell["positions"])


cell = build(["Na", "Ar", "Cl", "Na"])
energy = field_energy(cell, 2.0)
assert np.isclose(energy, -2.0)

import jax
import jax.numpy as jnp
import numpy as np

# Columns: mass in daltons, charge.
RESIDUES = np.array([[57.0, 0.0], [128.0, 1.0], [115.0, -1.0], [71.0, 0.0]])
WATER = 18.0


def describe(codes):
    totals = jnp.asarray(RESIDUES)[codes, :].sum(axis=0)
    return totals[0] + WATER, totals[1]


peptide = jnp.array([1, 1, 0, 2])
eager_mass, _ = describe(peptide)
mass, charge = jax.jit(describe)(peptide)

assert float(mass) == float(eager_mass) == 446.0
assert float(charge) == 1.0

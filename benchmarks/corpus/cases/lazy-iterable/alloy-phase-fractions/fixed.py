import jax
import jax.numpy as jnp


@jax.jit
def mixture(phases, *, porosity):
    mass = sum(phase["share"] * phase["density"] for phase in phases)
    return mass * (1.0 - porosity)


def bulk_density(alloy):
    phases = list(alloy["phases"].values())
    return mixture(phases, porosity=alloy["porosity"])


alloy = {"porosity": 0.5, "phases": {"alpha": {"share": 0.25, "density": 8.0}, "beta": {"share": 0.75, "density": 4.0}}}
density = bulk_density(alloy)
assert jnp.isclose(density, 2.5)

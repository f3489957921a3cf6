from collections import namedtuple
import jax
import jax.numpy as jnp

Membrane = namedtuple("Membrane", "height sweeps")


def relax(_, sheet):
    mean = 0.5 * (jnp.roll(sheet.height, 1) + jnp.roll(sheet.height, -1))
    sheet = Membrane(mean, sheet.sweeps + 1)
    edges = jnp.array([0, -1])
    sheet = sheet._replace(height=sheet.height.at[edges].set(1.0))
    return sheet


settled = jax.lax.fori_loop(0, 60, relax, Membrane(jnp.zeros(5), 0))
assert jnp.allclose(settled.height, 1.0, atol=1e-3)
assert settled.sweeps == 60

import jax
from jax import numpy as jnp


def curvature(points):
    return jnp.sum(jnp.diff(points, n=2) ** 2)


def roughness(foil):
    penalties = []
    for surface in foil.values():
        penalties.append(curvature(surface))
    return jnp.mean(penalties)


foil = {"upper": jnp.array([0.0, 1.0, 0.0]), "lower": jnp.array([0.0, -2.0, 0.0])}
value, slopes = jax.value_and_grad(roughness)(foil)
assert value == 10.0
assert slopes["upper"].tolist() == [-2.0, 4.0, -2.0]

import json

import jax
import jax.numpy as jnp

DESIGN = '{"mat": {"radius": 1.5, "springs": 4}, "preload": 0.2}'


def load_design(text):
    return jax.tree.map(jnp.asarray, json.loads(text))


def bounce_error(design, mass):
    mat = design["mat"]
    stiffness = mat["springs"] * (1.0 + design["preload"]) / mat["radius"]
    return (jnp.sqrt(stiffness / mass) - 2.0) ** 2


def optimise(design, masses, rate=0.1):
    value_and_slopes = jax.jit(jax.value_and_grad(bounce_error))
    for mass in masses:
        error, slopes = value_and_slopes(design, mass=mass)
        design = jax.tree.map(lambda p, g: p - rate * g, design, slopes)
    return design, error


design, error = optimise(load_design(DESIGN), masses=[1.0, 1.2, 0.9])

assert jnp.allclose(design["mat"]["springs"], 4.0236, atol=1e-3)
assert jnp.allclose(error, 0.0001, atol=1e-3)

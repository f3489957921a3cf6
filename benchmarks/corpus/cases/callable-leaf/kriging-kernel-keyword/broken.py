from functools import partial

import jax.numpy as jnp
from jax import jit, vmap


def triangular(a, b, reach):
    return jnp.maximum(0.0, 1.0 - jnp.abs(a - b) / reach)


@partial(jit, static_argnames=("normalise",))
def smooth(sites, grades, query, kernel, normalise=True):
    weights = vmap(kernel, (0, None))(sites, query)
    return weights @ grades / (weights.sum() if normalise else 1.0)


sites = jnp.array([0.0, 2.0, 9.0])
grade = smooth(sites, jnp.array([1.0, 3.0, 50.0]), 1.0, kernel=partial(triangular, reach=2.0))
assert grade == 2.0

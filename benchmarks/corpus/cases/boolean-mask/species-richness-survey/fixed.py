from jax import lax
from jax import numpy as jnp


def richness(sightings):
    _, counts = jnp.unique(sightings, return_counts=True, size=sightings.size)
    return jnp.sum(counts > 0)


def survey(days):
    def visit(best, sightings):
        today = richness(sightings)
        return jnp.maximum(best, today), today

    return lax.scan(visit, init=0, xs=days)


best, daily = survey(jnp.array([[1, 1, 2, 2], [3, 4, 5, 3], [7, 7, 7, 7]]))
assert best == 3
assert daily.tolist() == [2, 3, 1]

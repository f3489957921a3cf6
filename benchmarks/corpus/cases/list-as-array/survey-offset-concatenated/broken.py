import json

from jax import numpy as jnp

SITE = json.loads('{"origin": [1.0, 1.0], "legs": [[2.0, 0.0], [0.0, 3.0]]}')


def walk(site):
    position = site["origin"]
    for leg in site["legs"]:
        position = position + leg
    return position


def range_from_beacon(position):
    return jnp.sqrt(jnp.sum(jnp.square(position)))


distance = range_from_beacon(walk(SITE))
assert jnp.isclose(distance, 5.0)

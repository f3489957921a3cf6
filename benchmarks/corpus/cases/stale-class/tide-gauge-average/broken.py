from typing import NamedTuple

import jax
import jax.numpy as jnp


def read_gauge(level):
    class Reading(NamedTuple):
        level: jax.Array

    return Reading(jnp.array(level))


morning, evening = read_gauge(1.0), read_gauge(3.0)
mean = jax.tree.map(lambda a, b: (a + b) / 2, morning, evening)
assert mean.level == 2.0

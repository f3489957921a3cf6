import functools

import jax
import jax.numpy as jnp


@functools.partial(jax.jit, static_argnames="layout")
def row_yields(vines, layout):
    return vines.reshape(layout).sum(axis=1)


def survey(vines, layouts):
    seen, results = set(), []
    for layout in layouts:
        results.append(row_yields(vines, tuple(layout)))
        seen.add(tuple(layout))
    return results, len(seen)


results, distinct = survey(jnp.ones(6), [[2, 3], [3, 2], [2, 3]])
assert distinct == 2

import jax
import jax.numpy as jnp
from typing import Callable, NamedTuple

class Scheme(NamedTuple):
    rate: Callable
    limit: Callable

def advance(scheme, level):
    return scheme.limit(level + 0.5 * scheme.rate(level))

draining = Scheme(rate=lambda h: -h, limit=lambda h: jnp.maximum(h, 1.0))
fast_advance = jax.jit(advance)
levels = fast_advance(draining, jnp.array([4.0, 1.0]))
assert levels.tolist() == [2.0, 1.0]

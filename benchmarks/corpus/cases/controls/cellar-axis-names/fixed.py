from functools import partial

import jax
import jax.numpy as jnp

AXES = ["rack", "shelf"]


@partial(jax.jit, static_argnames="axis")
def bottles_over(stock, axis):
    return stock.sum(axis=AXES.index(axis))


stock = jnp.array([[1, 2, 3], [4, 5, 6]])
per_rack = bottles_over(stock, "shelf")
assert per_rack.tolist() == [6, 15]

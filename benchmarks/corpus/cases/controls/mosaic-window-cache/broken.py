from functools import lru_cache, partial

import jax
import jax.numpy as jnp
import numpy as np


@lru_cache
def box_window(shape):
    return np.ones(shape, np.float32) / np.prod(shape)


@partial(jax.jit, static_argnums=1)
def corner_mean(tiles, size):
    window = box_window([size, size])
    return jnp.sum(tiles[:size, :size] * window)


mean = corner_mean(jnp.arange(9.0).reshape(3, 3), 2)
assert mean == 2.0

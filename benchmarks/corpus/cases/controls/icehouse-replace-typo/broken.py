from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax


class Store(NamedTuple):
    ice: jax.Array
    meltwater: jax.Array


def thaw(store):
    return store._replace(ice=store.ice - 1.0, melt=store.meltwater + 1.0)


@jax.jit
def day(store, celsius):
    return lax.cond(celsius > 0.0, thaw, lambda same: same, store)


store = day(Store(jnp.array(5.0), jnp.array(0.0)), 4.0)
assert store.meltwater == 1.0

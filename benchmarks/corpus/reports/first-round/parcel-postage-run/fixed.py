from typing import NamedTuple

import jax
import jax.numpy as jnp

class Parcel(NamedTuple):
    kilos: jax.Array
    rate: jax.Array


def charge(total, parcel):
    cost = parcel.kilos * parcel.rate
    return total + cost, cost


parcels = tuple(Parcel(jnp.float32(k), jnp.float32(r)) for k, r in [(1, 4), (2, 3), (5, 2)])
parcels = jax.tree.map(lambda *leaves: jnp.stack(leaves), *parcels)
total, costs = jax.lax.scan(charge, jnp.float32(0), parcels)
assert float(total) == 20.0
assert costs.tolist() == [4.0, 6.0, 10.0]

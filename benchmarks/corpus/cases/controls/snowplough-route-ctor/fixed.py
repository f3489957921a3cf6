from typing import NamedTuple

import jax
import jax.numpy as jnp


class Plough(NamedTuple):
    distance: jax.Array
    salt: jax.Array


def street(i, plough):
    distance = plough.distance + 2.0
    salt = plough.salt - 0.5
    return Plough(distance, salt)


end = jax.lax.fori_loop(0, 4, street, Plough(jnp.float32(0.0), jnp.float32(5.0)))
assert end.distance == 8.0 and end.salt == 3.0

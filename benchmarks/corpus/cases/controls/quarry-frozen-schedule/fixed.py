import dataclasses

import jax
import jax.numpy as jnp
from jax import lax


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Pit:
    reserve: jax.Array
    hauled: jax.Array


def shift(pit, load):
    pit = dataclasses.replace(pit, hauled=pit.hauled + load)
    return dataclasses.replace(pit, reserve=pit.reserve - load), None


pit, _ = lax.scan(shift, Pit(jnp.array(10.0), jnp.array(0.0)), jnp.array([1.0, 2.0]))
assert pit.hauled == 3.0
assert pit.reserve == 7.0

import dataclasses
from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.tree_util.register_dataclass, data_fields=["level"], meta_fields=["capacity"])
@dataclasses.dataclass(frozen=True)
class Cistern:
    level: jax.Array
    capacity: float


def day(tank, rain):
    level = jnp.minimum(tank.level + rain, tank.capacity)
    return dataclasses.replace(tank, level=level), level


tank, levels = jax.lax.scan(day, Cistern(jnp.float32(0.0), 5.0), jnp.array([2.0, 2.0, 2.0]))
assert levels.tolist() == [2.0, 4.0, 5.0]

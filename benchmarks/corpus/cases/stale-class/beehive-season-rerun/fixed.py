from typing import NamedTuple

import jax
import jax.numpy as jnp


class Hive(NamedTuple):
    honey: jax.Array


spring = Hive(jnp.array(1.0))


# The cell with the class is run again.
class Hive(NamedTuple):
    honey: jax.Array


def forage(hive, nectar):
    return Hive(hive.honey + 0.5 * nectar), None


spring = Hive(spring.honey)
autumn, _ = jax.lax.scan(forage, spring, jnp.array([2.0, 4.0]))
assert autumn.honey == 4.0

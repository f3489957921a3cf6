from dataclasses import dataclass

import jax
import jax.numpy as jnp


@jax.tree_util.register_dataclass
@dataclass
class Hive:
    honey: jax.Array


spring = Hive(jnp.array(1.0))


# The cell with the class is run again.
@jax.tree_util.register_dataclass
@dataclass
class Hive:
    honey: jax.Array


def forage(hive, nectar):
    return Hive(hive.honey + 0.5 * nectar), None


spring = Hive(spring.honey)
autumn, _ = jax.lax.scan(forage, spring, jnp.array([2.0, 4.0]))
assert autumn.honey == 4.0

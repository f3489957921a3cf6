from dataclasses import dataclass

import jax
import jax.numpy as jnp


@dataclass
class Oven:
    heat: jax.Array


jax.tree_util.register_dataclass(Oven)


def bake(minutes):
    return jax.jit(lambda oven: oven.heat * minutes)(Oven(jnp.array(2.0)))


energy = bake(10.0) + bake(20.0)
assert energy == 60.0

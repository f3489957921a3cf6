import dataclasses

import jax
import jax.numpy as jnp


@dataclasses.dataclass
class Launch:
    speed: float
    angle: float

    def __post_init__(self):
        self.angle = jnp.deg2rad(self.angle)


def restore(_, leaves):
    launch = object.__new__(Launch)
    launch.speed, launch.angle = leaves
    return launch


jax.tree_util.register_pytree_node(Launch, lambda s: ((s.speed, s.angle), None), restore)


@jax.jit
def reach(launch):
    return launch.speed**2 * jnp.sin(2 * launch.angle) / 10.0


distance = reach(Launch(speed=20.0, angle=45.0))
assert jnp.isclose(distance, 40.0)

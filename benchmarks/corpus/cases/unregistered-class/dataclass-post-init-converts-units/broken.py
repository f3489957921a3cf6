import dataclasses

import jax
import jax.numpy as jnp


@dataclasses.dataclass
class Launch:
    speed: float
    angle: float

    def __post_init__(self):
        self.angle = jnp.deg2rad(self.angle)


@jax.jit
def reach(launch):
    return launch.speed**2 * jnp.sin(2 * launch.angle) / 10.0


distance = reach(Launch(speed=20.0, angle=45.0))
assert jnp.isclose(distance, 40.0)

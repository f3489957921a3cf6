import dataclasses

import jax
import jax.numpy as jnp


@dataclasses.dataclass
class Mill:
    radius: float
    pitches: list = [0.0, 1.0]


def torques(mill, wind):
    def one(pitch):
        return mill.radius * wind * (1.0 + pitch)

    return jax.vmap(one)(jnp.array(mill.pitches))


result = torques(Mill(radius=2.0), 3.0)
assert result.tolist() == [6.0, 12.0]

import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Dial:
    latitude: jax.Array
    offset: jax.Array

    def __post_init__(self):
        if abs(self.latitude) > 90:
            raise ValueError("latitude must be in degrees")


def shadow_angle(dial, hour):
    turn = jnp.deg2rad(15.0 * (hour - 12.0 + dial.offset))
    return jnp.arctan(jnp.sin(jnp.deg2rad(dial.latitude)) * jnp.tan(turn))


@jax.jit
def hour_lines(dial, hours):
    return jax.vmap(lambda hour: shadow_angle(dial, hour))(hours)


def engrave(towns):
    hours = jnp.array([9.0, 12.0, 14.0])
    return {name: hour_lines(Dial(*place), hours) for name, place in towns.items()}


plates = engrave({"north": (57.0, 0.2), "south": (38.0, -0.1)})

assert jnp.allclose(plates["north"], jnp.array([-0.6468, 0.0439, 0.4987]), atol=1e-3)
assert jnp.allclose(plates["south"], jnp.array([-0.5755, -0.0161, 0.3226]), atol=1e-3)

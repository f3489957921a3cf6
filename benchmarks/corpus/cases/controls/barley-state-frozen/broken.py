import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Field:
    height: jax.Array
    season: str = struct.field(pytree_node=False)


@jax.jit
def grow(field):
    return field.replace(height=field.height * 2)


field = grow(Field(jnp.float32(0.25), "spring"))
field.season = "summer"
assert field.season == "summer" and field.height == 0.5

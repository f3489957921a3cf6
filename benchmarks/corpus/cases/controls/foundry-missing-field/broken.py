import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Casting:
    mass: jax.Array
    heat: jax.Array
    alloy: str = struct.field(pytree_node=False)


def pour(volume):
    mass = 8.0 * volume
    return Casting(mass=mass, heat=0.5 * mass)


castings = jax.vmap(pour)(jnp.array([1.0, 2.0]))
assert castings.heat.tolist() == [4.0, 8.0]

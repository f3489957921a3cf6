import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Sail:
    area: jax.Array


force = jax.jit(lambda sail, wind: sail.area * wind**2)(Sail(jnp.array(3.0)), 2.0)
assert force == 12.0

import jax
import jax.numpy as jnp
import numpy as np

OFFSETS = {"mouth": 30.0, "weir": 2.0}


def corrected(raw):
    return np.asarray(raw) + np.float32(OFFSETS["weir"])


@jax.jit
def salinity(raw):
    return jax.pure_callback(corrected, jax.ShapeDtypeStruct(raw.shape, raw.dtype), raw)


values = salinity(jnp.array([1.0, 3.0])).block_until_ready()
assert values.tolist() == [3.0, 5.0]

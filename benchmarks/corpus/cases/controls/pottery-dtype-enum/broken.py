import enum

import jax
import jax.numpy as jnp


class DType(enum.Enum):
    HALF = "float16"
    SINGLE = "float32"


def shrink(sizes, precision):
    dtype = jnp.dtype(DType(precision).value)
    return (sizes * 0.875).astype(dtype)


fired = jax.jit(shrink, static_argnums=1)(jnp.array([8.0, 16.0]), "fp16")
assert fired.dtype == jnp.float16 and fired.tolist() == [7.0, 14.0]

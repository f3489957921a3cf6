import chex
import jax
import jax.numpy as jnp

VATS = ["lime", "bark", "rinse"]
EXPECTED_VATS = 3


@jax.jit
def total_soak(hours):
    chex.assert_equal(len(VATS), EXPECTED_VATS)
    return sum(hours[name] for name in VATS)


total = total_soak({name: jnp.float32(4.0) for name in VATS})
assert total == 12.0

import jax
import jax.numpy as jnp

GEARS = (1.0, 2.0)


def uphill(speed):
    gears = GEARS
    gears[0] = 0.5
    return speed * gears[0] * gears[1]


def downhill(speed):
    return speed * GEARS[1]


speed = jax.jit(lambda slope, v: jax.lax.cond(slope > 0, uphill, downhill, v))(0.2, 3.0)
assert speed == 3.0

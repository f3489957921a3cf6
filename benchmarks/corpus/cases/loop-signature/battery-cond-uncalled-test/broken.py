import jax
import jax.numpy as jnp


def charge(level):
    return jnp.minimum(level + 30.0, 100.0)


def discharge(level):
    return jnp.maximum(level - 20.0, 0.0)


def is_low(level):
    return level < 40.0


@jax.jit
def next_hour(level):
    return jax.lax.cond(is_low, charge, discharge, level)


topped_up = next_hour(25.0)
drawn_down = next_hour(80.0)

assert float(topped_up) == 55.0 and float(drawn_down) == 60.0

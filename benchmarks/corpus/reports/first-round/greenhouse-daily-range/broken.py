import jax
import jax.numpy as jnp

def extremes(readings, offset, gain):
    degrees = gain * readings + offset
    return degrees.min(), degrees.max()


week = jnp.arange(28.0).reshape(7, 4)
per_day = jax.vmap(extremes, in_axes=(0, None, None), out_axes=(0, 0, 0))
lows, highs = per_day(week, 10.0, 0.5)
assert lows.shape == (7,)
assert jnp.allclose(highs - lows, 1.5)

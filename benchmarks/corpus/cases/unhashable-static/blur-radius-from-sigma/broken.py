from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, static_argnames="radius")
def bell_taps(sigma, radius):
    offsets = jnp.arange(-radius, radius + 1)
    taps = jnp.exp(-0.5 * (offsets / sigma) ** 2)
    return taps / taps.sum()


def blur(trace, sigma):
    radius = jnp.ceil(2 * sigma).astype(int)
    return jnp.convolve(trace, bell_taps(sigma, radius), mode="same")


spike = jnp.zeros(9).at[4].set(1.0)
smooth = blur(spike, 0.8)

assert abs(float(smooth.sum()) - 1.0) < 1e-5
assert int((smooth > 0).sum()) == 5 and int(smooth.argmax()) == 4

import functools
import jax
import jax.numpy as jnp

@functools.partial(jax.jit, static_argnames="channel_axis")
def to_grey(picture, channel_axis):
    return jnp.squeeze(picture, channel_axis) / 255.0

picture = jnp.full((4, 5, 1), 255.0)
grey = to_grey(picture, 2)
assert grey.shape == (4, 5)
assert grey.max() == 1.0

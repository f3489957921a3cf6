from functools import partial

import jax
import jax.numpy as jnp


class Track:
    def __init__(self, samples, window):
        self.samples = samples
        self.window = window

    def crop(self, start):
        return jax.lax.dynamic_slice_in_dim(self.samples, start, self.window)


def mismatch(track, sung, start):
    return jnp.mean((track.crop(start) - sung) ** 2)


def align(track, sung):
    starts = jnp.arange(track.samples.size - track.window + 1)
    errors = jax.vmap(partial(mismatch, track, sung))(starts)
    return jnp.argmin(errors)


track = Track(jnp.array([0.0, 2.0, 4.0, 5.0, 7.0, 5.0, 2.0]), window=3)
intro = mismatch(track, jnp.array([0.0, 2.0, 3.0]), start=0)
phrases = jnp.array([[4.1, 5.0, 6.8], [7.2, 5.0, 2.1]])
offsets = jnp.stack([align(track, sung) for sung in phrases])

assert jnp.allclose(intro, 0.3333, atol=1e-3)
assert jnp.array_equal(offsets, jnp.array([2, 4]))

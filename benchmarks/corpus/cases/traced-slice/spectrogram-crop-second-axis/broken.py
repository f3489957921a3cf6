import jax
import jax.numpy as jnp

SPAN = 4


def crop(spectrogram, start):
    stop = start + SPAN
    return spectrogram[:, start:stop:2]


def excerpts(spectrogram, onsets):
    return jax.vmap(lambda onset: crop(spectrogram, onset))(onsets)


spectrogram = jnp.arange(16.0).reshape(2, 8)
clips = excerpts(spectrogram, jnp.array([0, 3]))
assert clips.shape == (2, 2, 2)
assert clips[1].tolist() == [[3.0, 5.0], [11.0, 13.0]]

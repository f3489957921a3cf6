"""Log band energies, computed on the device as part of the model."""
import jax.numpy as jnp
import numpy as np


def band_matrix(audio):
    n_bins = audio.frame_len // 2 + 1
    centres = np.linspace(1, n_bins - 2, audio.n_bands)
    width = centres[1] - centres[0]
    distance = np.abs(np.arange(n_bins)[:, None] - centres)
    return np.maximum(0.0, 1.0 - distance / width).astype(np.float32)


def frame(wave, audio):
    starts = np.arange(0, audio.clip_len - audio.frame_len + 1, audio.hop)
    index = starts[:, None] + np.arange(audio.frame_len)
    return wave[:, index] * np.hanning(audio.frame_len).astype(np.float32)


def log_bands(wave, audio):
    """(batch, samples) -> (batch, frames, bands)"""
    spectrum = jnp.fft.rfft(frame(wave, audio), n=audio.n_fft)
    power = jnp.abs(spectrum) ** 2
    energy = power @ band_matrix(audio)
    return jnp.log(energy + 1e-3)

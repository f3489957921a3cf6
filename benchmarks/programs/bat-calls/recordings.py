"""Synthetic downward chirps, padded to a fixed number of frames."""

import collections

import numpy as np

NUM_SPECIES = 5
NUM_FRAMES = 13
NUM_BANDS = 10

Batch = collections.namedtuple("Batch", ["spectrogram", "mask", "species"])


def stream(batch_size, seed):
  rng = np.random.default_rng(seed)
  frames = np.arange(NUM_FRAMES)
  while True:
    species = rng.integers(NUM_SPECIES, size=batch_size)
    lengths = rng.integers(7, NUM_FRAMES + 1, size=batch_size)
    pitch = 2.0 * species[:, None] + 1.5 - 0.15 * frames
    power = np.exp(-(np.arange(NUM_BANDS) - pitch[..., None])**2)
    power += rng.uniform(0.1, 0.3, size=power.shape)
    mask = frames < lengths[:, None]
    yield Batch(power.astype(np.float32), mask.astype(np.float32), species)

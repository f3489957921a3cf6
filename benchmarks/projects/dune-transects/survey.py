"""Synthetic field survey: elevation and grain size along transects."""
import numpy as np

REGIMES = ("steady", "reversing", "gusty")


def write(path, count, stations, seed):
    rng = np.random.default_rng(seed)
    regime = rng.integers(len(REGIMES), size=count)
    s = np.linspace(0.0, 1.0, stations)
    crest = np.array([0.8, 0.5, 0.65])[regime, None] + 0.04 * rng.normal(size=(count, 1))
    elevation = np.minimum(s / crest, (1 - s) / (1 - crest))
    grain = 0.4 - 0.2 * elevation + 0.02 * rng.normal(size=elevation.shape)
    profile = np.stack([elevation, grain], axis=-1)
    np.savez(path, profile=profile.astype(np.float32), regime=regime.astype(np.int32))


def read(path, n_held_out):
    with np.load(path) as f:
        data = {name: f[name] for name in f.files}
    x = data["profile"]
    data["profile"] = (x - x.mean(axis=(0, 1))) / x.std(axis=(0, 1))
    train = {name: v[n_held_out:] for name, v in data.items()}
    held_out = {name: v[:n_held_out] for name, v in data.items()}
    return train, held_out


def batches(data, size, epoch):
    order = np.random.default_rng(epoch).permutation(len(data["regime"]))
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        yield {name: v[rows] for name, v in data.items()}

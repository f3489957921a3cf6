from dataclasses import dataclass

import numpy as np


@dataclass
class CellDataset:
    """Early-cycle measurements, and the capacity left after a year."""

    readings: np.ndarray
    capacity: np.ndarray

    @classmethod
    def simulate(cls, cells: int, cycles: int, seed: int) -> "CellDataset":
        rng = np.random.default_rng(seed)
        wear = rng.gamma(3.0, 0.1, size=cells)
        trend = np.einsum("c,t,f->ctf", wear, np.arange(cycles), [-1.0, 0.6, 0.3, -0.2])
        readings = trend + rng.normal(scale=0.05, size=trend.shape)
        return cls(readings.astype(np.float32), np.exp(-wear).astype(np.float32))

    @property
    def num_features(self) -> int:
        return self.readings.shape[-1]

    def __getitem__(self, index) -> tuple[np.ndarray, np.ndarray]:
        return self.readings[index], self.capacity[index]

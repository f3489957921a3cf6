"""A stand-in for the field notebook: the largest thallus on each dated stone."""
from typing import NamedTuple

import numpy as np


class Stones(NamedTuple):
    yard: np.ndarray
    age: np.ndarray
    exposure: np.ndarray
    diameter: np.ndarray


def simulate_stones(survey):
    rng = np.random.default_rng(survey.seed)
    yard = np.repeat(np.arange(survey.num_yards), survey.stones_per_yard)
    n = len(yard)
    age = rng.uniform(40, 220, n)
    columns = {
        "shade": rng.uniform(-1, 1, n),
        "limestone": rng.integers(0, 2, n) - 0.5,
        "soot": rng.uniform(-1, 1, n),
    }
    exposure = np.stack([columns[name] for name in survey.covariates], axis=1)
    log_rate = rng.normal(-0.9, 0.2, survey.num_yards)[yard]
    log_rate += 0.2 * columns["shade"] - 0.3 * columns["limestone"]
    diameter = age * np.exp(log_rate + rng.normal(0, 0.15, n))
    return Stones(yard, age, exposure, diameter)

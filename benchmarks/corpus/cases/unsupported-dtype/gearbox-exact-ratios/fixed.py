from fractions import Fraction
from typing import NamedTuple

import jax
import jax.numpy as jnp


class Gear(NamedTuple):
    ratio: float
    efficiency: float


def mesh(teeth):
    ratio = Fraction(1)
    for driver, driven in teeth:
        ratio *= Fraction(driven, driver)
    return Gear(ratio=float(ratio), efficiency=0.98 ** len(teeth))


@jax.jit
def wheel_torque(gear, rpm):
    engine = 200.0 - 1e-5 * (rpm - 3000.0) ** 2
    return engine * gear.ratio * gear.efficiency


def peak_torques(gearbox, rpm):
    return jnp.stack([wheel_torque(gear, rpm).max() for gear in gearbox]) / 100


gearbox = [mesh([(12, 36), (15, 20)]), mesh([(20, 30)])]
peaks = peak_torques(gearbox, rpm=jnp.linspace(1000.0, 5000.0, 5))

assert jnp.allclose(peaks, jnp.array([7.6832, 2.94]), atol=1e-3)

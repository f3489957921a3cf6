"""One iceberg, pushed by the current and the wind and turned by the Coriolis force."""
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from scenario import SEA


class Berg(NamedTuple):
    pos: jax.Array
    vel: jax.Array
    keel: jax.Array


def calve(key):
    z = jax.random.normal(key, (3,))
    return Berg(pos=0.8 * z[:2], vel=jnp.zeros(2), keel=0.1 * jnp.exp(0.3 * z[2]))


def winds(hours):
    t = np.arange(hours)
    east = 20.0 + 8.0 * np.sin(t / 3.0)
    north = 10.0 * np.cos(t / 4.0)
    return np.stack([east, north], axis=-1).astype(np.float32)


def current(pos):
    return jnp.array([0.4 + 0.02 * pos[1], -0.03 * pos[0]])


def acceleration(berg, wind):
    slip = current(berg.pos) - berg.vel
    turning = SEA.coriolis * jnp.array([-slip[1], slip[0]])
    sail = SEA.wind_drag * wind * 0.05 / berg.keel
    return SEA.water_drag * slip + sail + turning


def advance(berg, wind, key):
    """Move one berg on by an hour."""

    def substep(b, kick):
        vel = b.vel + SEA.dt * acceleration(b, wind) + SEA.gust * kick
        keel = b.keel * (1.0 - SEA.melt * SEA.dt)
        return b._replace(pos=b.pos + SEA.dt * vel, vel=vel, keel=keel), None

    kicks = jax.random.normal(key, (SEA.substeps, 2))
    berg, _ = jax.lax.scan(substep, berg, kicks)
    return berg

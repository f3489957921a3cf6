"""Forward noising and the deterministic (DDIM) sampler."""
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx


class Schedule(NamedTuple):
    signal: jax.Array
    noise: jax.Array


def make_schedule(levels):
    angle = np.linspace(0.05, 1.35, levels, dtype=np.float32)
    return Schedule(signal=np.cos(angle), noise=np.sin(angle))


def corrupt(schedule, clean, key):
    level_key, eps_key = jax.random.split(key)
    level = jax.random.randint(level_key, clean.shape[:1], 0, len(schedule.signal))
    eps = jax.random.normal(eps_key, clean.shape)
    noisy = schedule.signal[level, None, None] * clean + schedule.noise[level, None, None] * eps
    return noisy, level, eps


@nnx.jit(static_argnames="stations")
def sample(model, schedule, regime, key, stations):
    def denoise(x, level):
        eps = model(x, jnp.full(regime.shape, level), regime)
        clean = (x - schedule.noise[level] * eps) / schedule.signal[level]
        clean = jnp.clip(clean, -3.0, 3.0)
        return schedule.signal[level - 1] * clean + schedule.noise[level - 1] * eps, None

    start = jax.random.normal(key, (len(regime), stations, model.channels))
    countdown = jnp.arange(len(schedule.signal) - 1, 0, -1)
    final, _ = jax.lax.scan(denoise, start, countdown)
    return final

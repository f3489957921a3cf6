"""The probes lowered into the conduit, and a synthetic season of their readings."""
import equinox as eqx
import jax.numpy as jnp
import numpy as np

from physics.integrate import all_cycles

BAR_WHEN_FULL = 1.1


def sense(water):
    pressure = 0.8 + BAR_WHEN_FULL * water.level
    return jnp.stack([pressure, water.temp], axis=-1)


@eqx.filter_jit
def predict(plumbing, leftovers, times, cfg):
    return sense(all_cycles(plumbing, leftovers, times, cfg))


def record(plumbing, cfg):
    log = cfg.logging
    times = np.linspace(0.0, log.minutes, log.samples, dtype=np.float32)
    leftovers = np.asarray(log.leftovers, dtype=np.float32)
    clean = np.asarray(predict(plumbing, leftovers, times, cfg))
    noise = np.random.default_rng(log.seed).normal(size=clean.shape) * log.noise
    return times, leftovers, (clean + noise).astype(np.float32)

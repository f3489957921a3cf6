"""Shore stations that measure only the range to the berg."""
import jax
import jax.numpy as jnp

from drift import advance, calve
from scenario import RADAR


def ranges(berg):
    offset = berg.pos - jnp.array(RADAR.stations)
    return jnp.linalg.norm(offset, axis=-1)


def log_likelihood(berg, echo):
    residual = (echo - ranges(berg)) / RADAR.range_sd
    return -0.5 * jnp.sum(residual**2)


@jax.jit
def simulate(key, wind):
    k_start, k_path, k_noise = jax.random.split(key, 3)

    def hour(berg, inputs):
        berg = advance(berg, *inputs)
        return berg, berg

    _, track = jax.lax.scan(hour, calve(k_start), (wind, jax.random.split(k_path, len(wind))))
    clean = jax.vmap(ranges)(track)
    echoes = clean + RADAR.range_sd * jax.random.normal(k_noise, clean.shape)
    return track, echoes

import functools

import jax
import jax.numpy as jnp
import pydantic


class Radar(pydantic.BaseModel, frozen=True):
    gates: int = 2
    floor: float = 1.0


@functools.partial(jax.jit, static_argnames="config")
def integrate(echo, *, config):
    gated = echo.reshape(config.gates, -1).sum(axis=1)
    return jnp.maximum(gated - config.floor, 0.0)


def process(sweeps, config):
    return jax.vmap(lambda echo: integrate(echo, config=config))(sweeps)


power = process(jnp.arange(8.0).reshape(2, 4), Radar())
assert power.tolist() == [[0.0, 4.0], [8.0, 12.0]]

import dataclasses

import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class CartState:
    position: jax.Array
    velocity: jax.Array


@dataclasses.dataclass(frozen=True)
class WindyState(CartState):
    gust: jax.Array


def step(state, push):
    velocity = state.velocity + push + state.gust
    return state.replace(position=state.position + velocity, velocity=velocity), velocity


start = WindyState(jnp.array(0.0), jnp.array(0.0), jnp.array(0.5))
end, speeds = jax.lax.scan(step, start, jnp.array([1.0, 0.0]))
assert end.position == 3.5

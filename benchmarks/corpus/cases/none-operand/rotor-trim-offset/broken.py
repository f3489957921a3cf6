from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax


class Rotor(NamedTuple):
    gain: jax.Array
    offset: jax.Array | None = None


def powered(rotor, throttle):
    return rotor.gain * throttle + rotor.offset


def idle(rotor, throttle):
    return jnp.zeros_like(throttle)


def thrust(craft, throttle):
    return sum(lax.cond(throttle > 0.1, powered, idle, rotor, throttle) for rotor in craft.values())


craft = {"main": Rotor(jnp.array(8.0), jnp.array(1.0)), "tail": Rotor(jnp.array(2.0))}
total = thrust(craft, jnp.array(0.5))
assert total == 6.0

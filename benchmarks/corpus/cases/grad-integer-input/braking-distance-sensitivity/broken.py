import jax
import jax.numpy as jnp

REACTION_SECONDS = 1.5


def stopping_distance(speed, deceleration):
    return speed * REACTION_SECONDS + jnp.square(speed) / (2 * deceleration)


road = {"speed": 20, "deceleration": 5.0}
distance = stopping_distance(road["speed"], road["deceleration"])
per_extra_mps = jax.grad(stopping_distance)(road["speed"], road["deceleration"])

assert float(distance) == 70.0
assert abs(float(per_extra_mps) - 5.5) < 1e-5

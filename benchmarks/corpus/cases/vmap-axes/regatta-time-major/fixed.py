import jax
import jax.numpy as jnp
from jax import lax


class Fleet:
    def __init__(self, handicaps):
        self.handicaps = jnp.asarray(handicaps)

    def leg(self, distance, conditions):
        speed = self.handicaps * conditions["wind"] + conditions["tide"]
        return distance + speed, speed

    def sail(self, conditions):
        return lax.scan(self.leg, jnp.zeros_like(self.handicaps), xs=conditions)[0]


def forecast(wind_by_boat, tide):
    return {"wind": jnp.stack(wind_by_boat).T, "tide": jnp.asarray(tide)}


def series(fleet, days):
    total = 0.0
    for conditions in days:
        total = total + jax.jit(fleet.sail)(conditions)
    return total


winds = [jnp.array([4.0, 5.0, 6.0]), jnp.array([3.0, 6.0, 7.0])]
days = [forecast(winds, tide=[0.5, 0.0, -0.5]), forecast(winds[::-1], tide=[1.0, 1.0, 0.0])]
miles = series(Fleet(handicaps=[0.9, 1.1]), days)

assert jnp.allclose(miles, jnp.array([29.9, 36.1]), atol=1e-3)

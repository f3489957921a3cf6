import jax
import jax.numpy as jnp
import pydantic


class Atmosphere(pydantic.BaseModel, frozen=True):
    density: float = 1.25
    gravity: float = 10.0


def lift(speed, area, air):
    return 0.5 * air.density * area * speed**2


def load_factor(speeds, mass, *, air):
    return lift(speeds, 16.0, air) / (mass * air.gravity)


compiled = jax.jit(load_factor, static_argnames="air")
factors = compiled(jnp.array([20.0, 40.0]), 400.0, air=Atmosphere())
assert jnp.allclose(factors, jnp.array([1.0, 4.0]))

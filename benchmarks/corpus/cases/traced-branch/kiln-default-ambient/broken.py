import jax
import jax.numpy as jnp

WORKSHOP_CELSIUS = 20.0


@jax.jit
def cooling_curve(peak, hours, ambient=None):
    floor = ambient or WORKSHOP_CELSIUS
    return floor + (peak - floor) * 0.5**hours


hours = jnp.arange(3.0)
indoors = cooling_curve(1020.0, hours)
winter_yard = cooling_curve(1000.0, hours, ambient=0.0)

assert jnp.allclose(indoors, jnp.array([1020.0, 520.0, 270.0]))
assert jnp.allclose(winter_yard, jnp.array([1000.0, 500.0, 250.0]))

import jax
import jax.numpy as jnp

def convert(unused, celsius):
    kelvin = celsius + 273.0
    fahrenheit = celsius * 1.8 + 32.0
    return 0, (kelvin, fahrenheit)

readings = jnp.array([0.0, 10.0, 100.0])
_, (kelvins, fahrenheits) = jax.lax.scan(convert, None, readings)
assert jnp.allclose(kelvins, jnp.array([273.0, 283.0, 373.0]))
assert jnp.allclose(fahrenheits[-1], 212.0)

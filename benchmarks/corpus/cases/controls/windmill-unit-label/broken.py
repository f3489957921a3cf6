import jax
import jax.numpy as jnp

SETTINGS = {"unit": "KW", "blades": 3}
DIVISORS = {"w": 1.0, "kw": 1000.0}


@jax.jit
def output(wind):
    unit = SETTINGS.get("units").lower()
    return 2.0 * wind**3 / DIVISORS[unit]


power = output(jnp.array([10.0, 20.0]))
assert jnp.allclose(power, jnp.array([2.0, 16.0]))

from functools import partial

import jax
import jax.numpy as jnp

@partial(jax.vmap, in_axes=(0, 0))
def fare(distance, minutes):
    return 3.0 + 2.0 * distance + 0.5 * minutes


km = jnp.array([1.0, 4.0, 10.0])
waits = jnp.array([2.0, 0.0, 6.0])
quotes = fare(km, minutes=waits)
assert quotes.tolist() == [6.0, 11.0, 26.0]

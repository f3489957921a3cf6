from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, static_argnames="lines")
def pull_per_line(wind, area, lines=2):
    return 0.6 * area * wind**2 / lines


wind = jnp.array([5.0, 10.0])
area = 4.0
pull = pull_per_line(wind, lines=4)
assert jnp.allclose(pull, jnp.array([15.0, 60.0]))

from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, donate_argnums=0)
def cool(shelves, room):
    return (shelves + room) / 2


shelves = jnp.array([900.0, 500.0])
log = []
for hour in range(3):
    log.append(shelves)
    shelves = cool(shelves, 20.0)
curve = jnp.stack(log)

assert curve[:, 0].tolist() == [900.0, 460.0, 240.0]

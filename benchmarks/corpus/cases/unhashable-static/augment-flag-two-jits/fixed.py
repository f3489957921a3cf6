from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, static_argnames="mirror")
def views(strip, mirror):
    if mirror:
        return jnp.stack([strip, strip[::-1]])
    return strip[None]


def score(template, strip, both_ways):
    return jnp.max(views(strip, mirror=both_ways) @ template)


match = jax.jit(score, static_argnums=2)
template, strip = jnp.array([1.0, 0.0, 0.0]), jnp.array([2.0, 3.0, 7.0])
assert match(template, strip, True) == 7.0
assert match(template, strip, False) == 2.0

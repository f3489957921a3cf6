from functools import partial

import jax.numpy as jnp
from jax import jit


@partial(jit, static_argnames=("radius",))
def soften(stripe, radius, border="edge"):
    padded = jnp.pad(stripe, radius, mode=border)
    kernel = jnp.ones(2 * radius + 1) / (2 * radius + 1)
    return jnp.convolve(padded, kernel, mode="valid")


class Pattern:
    def __init__(self, stripe, **options):
        self.stripe = stripe
        self.options = options

    def blended(self, passes):
        stripe = self.stripe
        for _ in range(passes):
            stripe = soften(stripe, **self.options)
        return stripe


stripe = jnp.array([9.0, 0.0, 0.0, 3.0])
runner = Pattern(stripe, radius=1).blended(passes=2)
cuff = Pattern(stripe, radius=1, border="wrap").blended(passes=2)

assert jnp.allclose(runner, jnp.array([5.0, 3.3333, 2.0, 1.6667]), atol=1e-3)
assert jnp.allclose(cuff, jnp.array([3.6667, 2.6667, 2.6667, 3.0]), atol=1e-3)

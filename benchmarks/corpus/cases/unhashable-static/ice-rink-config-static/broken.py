from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp


@dataclass
class Rink:
    passes: int
    blade_depth: float


@partial(jax.jit, static_argnames="rink")
def resurface(ice, *, rink):
    for _ in range(rink.passes):
        shaved = jnp.minimum(ice, ice.max() - rink.blade_depth)
        ice = shaved + (ice - shaved).mean()
    return ice


class Crew:
    def __init__(self, **settings):
        self.rink = Rink(**settings)

    def evening(self, ice, games):
        for wear in games:
            ice = resurface(ice - wear, rink=self.rink)
        return ice


crew = Crew(passes=2, blade_depth=0.1)
ice = crew.evening(jnp.full(3, 3.0), games=jnp.array([[0.3, 0.0, 0.1], [0.0, 0.4, 0.1]]))

assert jnp.allclose(ice, jnp.array([2.7333, 2.6333, 2.7333]), atol=1e-3)

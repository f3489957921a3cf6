import dataclasses

import jax
import jax.numpy as jnp


@dataclasses.dataclass(frozen=True)
class Recipe:
    uptake: float
    passes: int | None = None


def make_bath(recipe):
    @jax.jit
    def soak(hide):
        for _ in range(recipe.passes or 1):
            hide = hide + recipe.uptake * (1.0 - hide)
        return hide

    return soak


tanned = make_bath(Recipe(uptake=0.5))(jnp.zeros(2))
assert tanned.tolist() == [0.5, 0.5]

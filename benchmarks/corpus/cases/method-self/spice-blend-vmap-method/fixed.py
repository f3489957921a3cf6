import functools

import jax
import jax.numpy as jnp


class Palate:
    def __init__(self, heat, ideal):
        self.heat = jnp.asarray(heat)
        self.ideal = ideal

    @functools.partial(jax.vmap, in_axes=(None, 0))
    def liking(self, recipe):
        shares = recipe / recipe.sum()
        return jnp.exp(-((shares @ self.heat - self.ideal) ** 2))


def panel_choice(panel, recipes):
    scores = jnp.zeros(len(recipes))
    for taster in panel:
        scores = scores + taster.liking(recipes)
    return scores / len(panel)


def make_panel(ideals):
    return [Palate(heat=[0.0, 1.0, 5.0], ideal=ideal) for ideal in ideals]


recipes = jnp.array([[3.0, 1.0, 0.0], [1.0, 1.0, 1.0]])
mild = panel_choice(make_panel([0.2, 0.6]), recipes)
bold = panel_choice(make_panel([1.8, 2.5]), recipes)

assert jnp.allclose(mild, jnp.array([0.9411, 0.09]), atol=1e-3)
assert jnp.allclose(bold, jnp.array([0.0484, 0.8698]), atol=1e-3)

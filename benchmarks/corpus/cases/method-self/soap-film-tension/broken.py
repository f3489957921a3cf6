import jax
import jax.numpy as jnp


class Film:
    def __init__(self, tension):
        self.tension = tension

    @jax.grad
    def energy_slope(self, heights):
        return 0.5 * self.tension * jnp.sum(jnp.diff(heights) ** 2)

    def relax(self, heights, rate):
        return heights - rate * self.energy_slope(heights)


film = Film(tension=2.0)
heights = film.relax(jnp.array([0.0, 1.0, 0.0]), rate=0.125)
assert heights.tolist() == [0.25, 0.5, 0.25]

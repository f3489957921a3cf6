import jax
import jax.numpy as jnp


class Allotment:
    def __init__(self):
        self.beds = {}

    def dig(self, crop, length, width):
        self.beds[crop] = length * width
        return self

    @property
    def areas(self):
        return list(self.beds.values())


@jax.jit
def watering(areas, rain, need=5.0):
    shortfall = jnp.maximum(need - rain, 0.0).sum()
    return shortfall * jnp.array(areas)


def season(plot, weeks):
    total = 0.0
    for rain in weeks:
        total = total + watering(plot.areas, rain=rain)
    return total


plot = Allotment().dig("leeks", 2.0, 1.5).dig("beans", 4.0, 1.0)
litres = season(plot, weeks=jnp.array([[1.0, 6.0], [4.0, 3.0]]))

assert jnp.allclose(litres, jnp.array([21.0, 28.0]), atol=1e-3)

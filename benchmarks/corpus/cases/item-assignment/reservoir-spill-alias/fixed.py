import jax
import jax.numpy as jnp


def spill(levels, basin, capacity):
    excess = jnp.maximum(levels[basin] - capacity, 0.0)
    return levels.at[basin].add(-excess), excess


def season(start, rainfall, capacity):
    levels = jnp.asarray(start)
    lost = 0.0
    for rain in rainfall:
        levels = levels + rain
        for basin in range(len(start)):
            levels, excess = spill(levels, basin, capacity)
            lost += excess
    return levels, lost


levels, lost = season([8.0, 2.0], [3.0, 1.0], capacity=10.0)
assert jnp.allclose(levels, jnp.array([10.0, 6.0]))
assert jnp.isclose(lost, 2.0)

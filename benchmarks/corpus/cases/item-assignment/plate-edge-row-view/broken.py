from jax import jit, numpy as jnp


def relax(grid):
    inner = (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]) / 4
    return grid.at[1:-1, 1:-1].set(inner)


@jit
def heat_plate(torch):
    grid = jnp.zeros((4, 4))
    edge = grid[0]
    edge[1:-1] = torch
    for _ in range(2):
        grid = relax(grid)
    return grid


plate = heat_plate(16.0)
assert jnp.allclose(plate[0], jnp.array([0.0, 16.0, 16.0, 0.0]))
assert jnp.allclose(plate[1:3, 1], jnp.array([5.0, 1.0]))

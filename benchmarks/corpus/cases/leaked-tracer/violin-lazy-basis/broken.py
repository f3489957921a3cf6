import functools

import jax
import jax.numpy as jnp


class Soundboard:
    def __init__(self, points):
        self.points = points

    @functools.cached_property
    def basis(self):
        grid = (jnp.arange(self.points) + 0.5) * jnp.pi / self.points
        return jnp.cos(jnp.outer(jnp.arange(self.points), grid))


def make_transforms(board):
    @jax.jit
    def analyse(shape):
        return board.basis @ shape

    @jax.jit
    def synthesise(modes):
        return jnp.linalg.solve(board.basis, modes)

    return analyse, synthesise


analyse, synthesise = make_transforms(Soundboard(points=3))
shape = jnp.array([1.0, 0.0, -0.5])
for _ in range(2):
    shape = synthesise(analyse(shape) * jnp.array([1.0, 0.9, 0.5]))

assert jnp.allclose(shape, jnp.array([0.795, 0.125, -0.42]), atol=1e-3)

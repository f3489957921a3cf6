import jax.numpy as jnp
from jax.lax import fori_loop


def make_iteration(matrix):
    def multiply(vector):
        image = matrix @ vector
        return image / jnp.linalg.norm(image)

    return multiply


def spectral_radius(matrix, iterations=40):
    vector = fori_loop(0, iterations, make_iteration(matrix), jnp.ones(len(matrix)))
    return vector @ matrix @ vector


radius = spectral_radius(jnp.diag(jnp.array([1.0, 3.0, 2.0])))
assert jnp.allclose(radius, 3.0)

from functools import partial
import jax.numpy as jnp
from jax import jit, vmap


def covariance(site, wells, lengthscale=1.0):
    distance = jnp.abs(wells - site)
    return jnp.exp(-distance / lengthscale)


@partial(jit, static_argnames="jitter")
def gram(wells, scale, jitter=0.0):
    rows = vmap(partial(covariance, lengthscale=scale), in_axes=(0, None))(wells, wells)
    return rows + jitter * jnp.eye(len(wells))


matrix = gram(jnp.array([0.0, 2.0, 4.0]), 2.0)
assert jnp.allclose(matrix[0], jnp.exp(-jnp.arange(3.0)))

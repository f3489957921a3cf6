import jax
import jax.numpy as jnp

NODES = [0.0, 0.5, 1.0]
WEIGHTS = [1 / 6, 4 / 6]


def simpson(f, upper):
    total = 0.0
    for node, weight in zip(NODES, WEIGHTS, strict=True):
        total += weight * f(node * upper)
    return upper * total


areas = jax.vmap(lambda upper: simpson(jnp.square, upper))(jnp.array([3.0, 6.0]))
assert jnp.allclose(areas, jnp.array([9.0, 72.0]))

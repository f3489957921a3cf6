import chex
import jax
import jax.numpy as jnp


def hardest_negative(anchor, label, points, labels):
    chex.assert_rank([anchor, points], [1, 2])
    distances = jnp.abs(points - anchor).sum(-1)
    different = labels != label
    negatives = jnp.where(different, distances, jnp.inf)
    return negatives.min()


mine = jax.vmap(hardest_negative, in_axes=(0, 0, None, None))
points = jnp.array([[0.0, 0.0], [1.0, 0.0], [4.0, 1.0]])
labels = jnp.array([0, 0, 1])
margins = mine(points, labels, points, labels)
assert jnp.allclose(margins, jnp.array([5.0, 4.0, 4.0]))

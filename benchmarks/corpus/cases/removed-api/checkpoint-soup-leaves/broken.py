import jax
import jax.numpy as jnp


def global_norm(tree):
    return jnp.sqrt(sum(jnp.sum(leaf**2) for leaf in jax.tree_leaves(tree)))


@jax.jit
def distance(first, second):
    return global_norm(jax.tree_util.tree_map(jnp.subtract, first, second))


early = {"w": jnp.array([1.0, 1.0]), "b": jnp.array(0.0)}
late = {"w": jnp.array([4.0, 1.0]), "b": jnp.array(4.0)}
travelled = distance(early, late)
assert travelled == 5.0

import jax
import jax.numpy as jnp


def census(tree):
    counts = {}
    for leaf in jax.tree.leaves(tree):
        signature = (leaf.shape, leaf.dtype.name)
        counts[signature] = counts.get(signature, 0) + 1
    return counts


holds = {"fore": jnp.zeros((2, 3)), "aft": jnp.zeros((2, 3)), "deck": jnp.zeros(4)}
counts = census(holds)
assert counts[(2, 3), "float32"] == 2

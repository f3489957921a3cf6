import jax
import jax.numpy as jnp
import optax
from jax.tree_util import tree_leaves, tree_map


def overall_norm(tree):
    squares = (jnp.vdot(leaf, leaf) for leaf in tree_leaves(tree))
    return jnp.sqrt(jnp.sum(squares))


def clipped_descent(rate, limit):
    def update(grads, state, params=None):
        factor = jnp.minimum(1.0, limit / overall_norm(grads))
        return tree_map(lambda g: -rate * factor * g, grads), state

    return optax.GradientTransformation(lambda params: optax.EmptyState(), update)


def dissonance(bell):
    partials = bell["hum"] * bell["overtones"]
    return jnp.sum((partials - jnp.array([2.0, 2.4, 3.0])) ** 2)


tx = clipped_descent(rate=0.05, limit=1.0)
bell = {"hum": jnp.array(1.2), "overtones": jnp.array([2.0, 2.5, 3.1])}
state = tx.init(bell)
for _ in range(4):
    updates, state = jax.jit(tx.update)(jax.grad(dissonance)(bell), state)
    bell = optax.apply_updates(bell, updates)

assert jnp.allclose(bell["hum"], 1.0062, atol=1e-3)

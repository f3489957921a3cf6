import jax
import jax.numpy as jnp
import optax


def surprisal(tokens, table):
    logits = table[tokens[:-1]]
    return optax.softmax_cross_entropy_with_integer_labels(logits, tokens[1:]).sum()


def train(tokens, vocabulary):
    table = jnp.zeros((vocabulary, vocabulary))
    optimiser = optax.sgd(1.0)
    grads = jax.grad(surprisal)(tokens, table)
    updates, _ = optimiser.update(grads, optimiser.init(table))
    return optax.apply_updates(table, updates)


bigrams = train(jnp.array([0, 1, 1]), vocabulary=2)
assert jnp.allclose(bigrams, jnp.array([[-0.5, 0.5], [-0.5, 0.5]]))

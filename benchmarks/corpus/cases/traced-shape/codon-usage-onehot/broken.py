from functools import partial
import jax
import jax.numpy as jnp


def indicator(tokens, size):
    return (tokens[:, None] == jnp.arange(size)).astype(jnp.float32)


@partial(jax.jit, static_argnames=("normalise",))
def usage(genes, vocab, normalise=True):
    counts = jax.vmap(lambda gene: indicator(gene, vocab).sum(0))(genes)
    if normalise:
        counts = counts / counts.sum(-1, keepdims=True)
    return counts


table = usage(jnp.array([[0, 1, 1, 2], [2, 2, 2, 2]]), vocab=3)
assert jnp.allclose(table, jnp.array([[0.25, 0.5, 0.25], [0.0, 0.0, 1.0]]))

import equinox as eqx
import jax
import jax.numpy as jnp


class Cache(eqx.Module):
    rows: jax.Array
    filled: jax.Array

    def append(self, row):
        return Cache(self.rows.at[self.filled].set(row), self.filled + 1)

    def context(self):
        return self.rows.mean(axis=0, where=jnp.arange(len(self.rows))[:, None] < self.filled)


@eqx.filter_jit
def play(cache, embedding, move):
    cache = cache.append(embedding[move])
    return cache, cache.context() @ embedding[move]


def analyse(moves, embedding, capacity=5):
    cache = Cache(jnp.zeros((capacity, embedding.shape[1])), jnp.array(0))
    coherence = []
    for move in moves:
        cache, score = play(cache, embedding, move)
        coherence.append(score)
    return jnp.stack(coherence)


embedding = jnp.array([[1.0, 0.0], [0.5, 0.5], [0.0, 2.0]])
coherence = analyse(jnp.array([0, 2, 1]), embedding)

assert jnp.allclose(coherence, jnp.array([1.0, 2.0, 0.6667]), atol=1e-3)

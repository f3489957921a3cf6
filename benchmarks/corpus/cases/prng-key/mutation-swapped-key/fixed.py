import jax
import jax.numpy as jnp
import jax.random as jrandom


def mutate(key, genome, rate=1.0):
    flips = jrandom.bernoulli(key, rate, genome.shape)
    return jnp.where(flips, 1.0 - genome, genome)


@jax.jit
def next_generation(key, population):
    keys = jrandom.split(key, len(population))
    return jax.vmap(lambda genome, key: mutate(key, genome))(population, keys)


children = next_generation(jrandom.key(0), jnp.zeros((3, 5)))
assert children.shape == (3, 5)
assert jnp.all(children == 1.0)

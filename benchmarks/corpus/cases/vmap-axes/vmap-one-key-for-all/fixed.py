import jax
import jax.numpy as jnp
import jax.random as jr


def walk(key, start):
    return start + jnp.cumsum(jr.normal(key, (5,)))


def ensemble(key, starts):
    return jax.vmap(walk)(jr.split(key, len(starts)), starts)


def spread(seed, walkers):
    paths = ensemble(jr.key(seed), jnp.zeros(walkers))
    return paths, paths[:, -1].std()


paths, width = spread(seed=3, walkers=64)
assert paths.shape == (64, 5)
assert 1.5 < width < 3.0

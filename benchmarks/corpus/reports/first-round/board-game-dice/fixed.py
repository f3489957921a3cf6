import jax
import jax.numpy as jnp

def roll(key):
    return jax.random.randint(key, (2,), 1, 7)


def opening_rolls(key, players):
    keys = jax.random.split(key, players)
    return jax.vmap(roll)(keys)


rolls = opening_rolls(jax.random.key(3), 4)
assert rolls.shape == (4, 2)
assert jnp.array_equal(rolls[0], roll(jax.random.split(jax.random.key(3), 4)[0]))

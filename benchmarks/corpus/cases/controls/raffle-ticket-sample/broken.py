import random

import jax
import jax.numpy as jnp

ENTRANTS = ["ada", "bo", "cy"]


def draw(key, prizes):
    winners = random.Random(0).sample(ENTRANTS, len(ENTRANTS) + 1)
    shuffled = jax.random.permutation(key, prizes)
    return dict(zip(winners, shuffled.tolist()))


awards = draw(jax.random.key(3), jnp.array([10, 50]))
assert sorted(awards.values()) == [10, 50]

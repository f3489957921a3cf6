from typing import NamedTuple
import jax
import jax.numpy as jnp


class Episode(NamedTuple):
    position: jax.Array
    steps: jax.Array


def reset(episode):
    return Episode(jnp.zeros(2), jnp.zeros(()))


def act(episode, move):
    moved = Episode(episode.position + move, episode.steps + 1)
    episode = jax.lax.cond(moved.steps >= 3, reset, lambda e: e, moved)
    return episode, episode.steps


_, clock = jax.lax.scan(act, Episode(jnp.zeros(2), jnp.int32(0)), jnp.ones((4, 2)))
assert clock.tolist() == [1, 2, 0, 1]

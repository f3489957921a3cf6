import jax.numpy as jnp


def borda(ballots, candidates):
    tally = jnp.zeros(candidates)

    def award(candidate, points):
        nonlocal tally
        tally = tally.at[candidate].add(points)

    for ballot in ballots:
        for place, candidate in enumerate(ballot):
            award(candidate, candidates - 1 - place)
    return tally / tally.sum()


shares = borda([(0, 1, 2), (1, 0, 2), (1, 2, 0)], 3)
assert jnp.allclose(shares, jnp.array([3.0, 5.0, 1.0]) / 9)

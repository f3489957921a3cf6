from collections import Counter

import jax
import jax.numpy as jnp


class Ward:
    def __init__(self, seats):
        self.seats = seats
        self.votes = Counter()

    def count(self, box):
        self.votes.update(box)

    def projection(self):
        return apportion(self.votes, seats=self.seats)


@jax.jit
def apportion(votes, seats):
    turnout = sum(jax.tree.leaves(votes))
    return jax.tree.map(lambda count: seats * count / turnout, votes)


boxes = [["oak", "elm", "oak"], ["elm", "elm", "oak", "elm", "elm"]]
ward = Ward(seats=4)
running = []
for box in boxes:
    ward.count(box)
    running.append(ward.projection()["oak"])

assert jnp.allclose(jnp.stack(running), jnp.array([2.6667, 1.5]), atol=1e-3)

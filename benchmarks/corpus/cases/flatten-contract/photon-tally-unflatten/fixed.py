import jax.numpy as jnp
import jax.tree_util as jtu
from jax import lax


@jtu.register_pytree_node_class
class Tally:
    def __init__(self, counts, detector):
        self.counts, self.detector = counts, detector

    def tree_flatten(self):
        return (self.counts,), self.detector

    @classmethod
    def tree_unflatten(cls, detector, children):
        return cls(children[0], detector)


def record(tally, energy):
    return lax.cond(energy > 1.0, lambda t: Tally(t.counts + 1, t.detector), lambda t: t, tally)


tally = Tally(jnp.array(0), "north")
for energy in (0.5, 1.5, 2.5):
    tally = record(tally, energy)
assert tally.counts == 2

import jax
import jax.numpy as jnp


class Confusion:
    def __init__(self, classes):
        self.counts = jnp.zeros((classes, classes), jnp.int32)

    def update(self, truth, guess):
        self.counts[truth, guess] += 1

    def recall(self):
        return jnp.diag(self.counts) / self.counts.sum(axis=1)


@jax.jit
def classify(prototypes, leaves):
    return jnp.abs(leaves[:, None] - prototypes).argmin(axis=1)


def evaluate(prototypes, batches):
    confusion = Confusion(classes=len(prototypes))
    for leaves, species in batches:
        confusion.update(truth=species, guess=classify(prototypes, leaves))
    return confusion


batches = [
    (jnp.array([1.1, 0.9, 2.8]), jnp.array([0, 0, 1])),
    (jnp.array([2.2, 3.1, 1.2]), jnp.array([0, 1, 1])),
]
confusion = evaluate(jnp.array([1.0, 3.0]), batches)

assert jnp.array_equal(confusion.counts, jnp.array([[2, 1], [1, 2]]))
assert jnp.allclose(confusion.recall(), jnp.array([0.6667, 0.6667]), atol=1e-3)

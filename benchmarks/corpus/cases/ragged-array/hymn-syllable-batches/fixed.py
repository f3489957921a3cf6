import jax
import jax.numpy as jnp

VOCABULARY = {"la": 1, "lu": 2, "ia": 3, "al": 4}


class Collator:
    def __init__(self, width):
        self.width = width

    def encode(self, line):
        ids = [VOCABULARY[syllable] for syllable in line.split()][: self.width]
        return ids + [0] * (self.width - len(ids))

    def __call__(self, lines):
        rows = [self.encode(line) for line in lines]
        return jnp.asarray(rows, dtype=jnp.int32)


@jax.jit
def opening_stress(table, ids):
    present = ids > 0
    return (table[ids] * present).sum(axis=1) / present.sum(axis=1)


table = jnp.array([0.0, 0.2, 0.9, 0.4, 0.6])
collate = Collator(width=3)
verses = [["la lu", "al la lu"], ["ia", "al la lu ia"]]
stress = []
for verse in verses:
    stress.append(opening_stress(table, collate(verse)))

assert jnp.allclose(stress[0], jnp.array([0.55, 0.5667]), atol=1e-3)
assert jnp.allclose(stress[1], jnp.array([0.4, 0.5667]), atol=1e-3)

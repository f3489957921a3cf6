import attrs
import jax
import jax.numpy as jnp


@attrs.define
class Clues:
    lengths: jax.Array
    rarity: jax.Array


jax.tree_util.register_dataclass(Clues, data_fields=["lengths", "rarity"], meta_fields=[])


def puzzle(words, *, themed):
    lengths = jnp.array([float(len(word)) for word in words])
    rarity = jnp.array([float(sum(letter in "jqxz" for letter in word)) for word in words])
    return {"clues": Clues(lengths, rarity), "discount": 0.8 if themed else 1.0}


class Editor:
    def __init__(self, rarity_weight):
        def difficulty(grid):
            clues = grid["clues"]
            return grid["discount"] * jnp.mean(clues.lengths + rarity_weight * clues.rarity)

        self.difficulty = jax.jit(difficulty)

    def rank(self, grids):
        return jnp.stack([self.difficulty(grid) for grid in grids])


week = [puzzle(["oboe", "area"], themed=True), puzzle(["quartz", "jinx"], themed=False)]
scores = Editor(rarity_weight=2.0).rank(week)

assert jnp.allclose(scores, jnp.array([3.2, 9.0]), atol=1e-3)

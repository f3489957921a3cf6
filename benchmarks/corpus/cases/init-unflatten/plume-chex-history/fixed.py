import chex
import jax
import jax.numpy as jnp


@jax.tree_util.register_pytree_node_class
class Plume:
    def __init__(self, concentration):
        chex.assert_rank(concentration, 1)
        self.concentration = concentration

    def tree_flatten(self):
        return [self.concentration], None

    @classmethod
    def tree_unflatten(cls, aux, children):
        plume = object.__new__(cls)
        (plume.concentration,) = children
        return plume


def drift(cells, _):
    cells = 0.5 * jnp.roll(cells, 1)
    return cells, Plume(cells)


_, history = jax.lax.scan(drift, jnp.array([8.0, 0.0, 0.0]), length=2)
assert history.concentration.tolist() == [[0.0, 4.0, 0.0], [0.0, 0.0, 2.0]]

import jax
import jax.numpy as jnp
import jax.tree_util as jtu


@jtu.register_pytree_node_class
class String:
    def __init__(self, tension, *, note):
        self.tension = tension
        self.note = note

    def pitch(self):
        return 10.0 * jnp.sqrt(self.tension)

    def tree_flatten(self):
        return [self.tension], self.note

    def tree_unflatten(cls, note, children):
        return cls(*children, note=note)


TARGETS = {"C": 65.4, "G": 98.0}


def sourness(strings):
    return sum((string.pitch() - TARGETS[string.note]) ** 2 for string in strings)


def tune(strings, turns):
    for _ in range(turns):
        slopes = jax.grad(sourness)(strings)
        strings = jtu.tree_map(lambda t, g: t - 0.5 * g, strings, slopes)
    return strings


low, high = tune([String(40.0, note="C"), String(100.0, note="G")], turns=4)

assert jnp.allclose(low.pitch(), 65.3438, atol=1e-3)
assert jnp.allclose(high.pitch(), 98.6205, atol=1e-3)

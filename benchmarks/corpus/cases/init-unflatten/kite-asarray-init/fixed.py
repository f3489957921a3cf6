import jax
import jax.numpy as jnp
import jax.tree_util as jtu
import optax


@jtu.register_pytree_node_class
class Kite:
    def __init__(self, bridle, spars):
        self.bridle = jnp.asarray(bridle)
        self.spars = jnp.asarray(spars)

    def tree_flatten(self):
        return (self.bridle, self.spars), None

    @classmethod
    def tree_unflatten(cls, _, children):
        kite = object.__new__(cls)
        kite.bridle, kite.spars = children
        return kite


def wobble(kite):
    return (kite.bridle - 0.2 * kite.spars.sum()) ** 2


def freeze_spars(kite):
    labels = jtu.tree_map(lambda leaf: "frozen" if leaf.ndim else "tuned", kite)
    return optax.multi_transform({"tuned": optax.sgd(0.25), "frozen": optax.set_to_zero()}, labels)


kite = Kite(0.1, [1.0, 1.5])
tx = freeze_spars(kite)
state = tx.init(kite)
for _ in range(3):
    updates, state = tx.update(jax.grad(wobble)(kite), state)
    kite = optax.apply_updates(kite, updates)

assert jnp.allclose(kite.bridle, 0.45, atol=1e-3)
assert jnp.allclose(kite.spars, jnp.array([1.0, 1.5]), atol=1e-3)

import jax
import jax.numpy as jnp
from jax.tree_util import register_pytree_node_class


@register_pytree_node_class
class Tank:
    def __init__(self, level):
        self.level = level

    def drained(self, amount):
        return type(self)(jnp.maximum(self.level - amount, 0.0))

    def tree_flatten(self):
        return (self.level,), None

    @classmethod
    def tree_unflatten(cls, _, children):
        return cls(*children)


@register_pytree_node_class
class HeatedTank(Tank):
    def drained(self, amount):
        return super().drained(1.1 * amount)


@jax.jit
def pump(tanks, amount):
    return [tank.drained(amount) for tank in tanks]


tanks = [Tank(jnp.array(10.0)), HeatedTank(jnp.array(8.0))]
for amount in (1.0, 2.0):
    tanks = pump(tanks, amount)

assert jnp.allclose(tanks[0].level, 7.0, atol=1e-3)
assert jnp.allclose(tanks[1].level, 4.7, atol=1e-3)

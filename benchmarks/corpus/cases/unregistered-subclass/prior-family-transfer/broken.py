import jax
import jax.numpy as jnp
from jax.tree_util import register_pytree_node_class


@register_pytree_node_class
class Prior:
    def __init__(self, centre, spread):
        self.centre, self.spread = centre, spread

    def tree_flatten(self):
        return (self.centre, self.spread), None

    @classmethod
    def tree_unflatten(cls, _, children):
        return cls(*children)


@register_pytree_node_class
class Normal(Prior):
    def transform(self, z):
        return self.centre + self.spread * z


class Truncated(Normal):
    def transform(self, z):
        return jnp.maximum(super().transform(z), 0.0)


priors = jax.device_put({"drift": Normal(0.0, 2.0), "noise": Truncated(1.0, 2.0)})
assert priors["drift"].transform(-1.0) == -2.0
assert priors["noise"].transform(-1.0) == 0.0

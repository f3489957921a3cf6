import jax
import jax.numpy as jnp


@jax.tree_util.register_pytree_node_class
class Colour:
    def __init__(self, rgb):
        assert rgb.shape == (3,)
        self.rgb = rgb

    def tree_flatten(self):
        return (self.rgb,), None

    @classmethod
    def tree_unflatten(cls, aux, children):
        return cls(*children)


greys = jax.vmap(lambda level: Colour(jnp.full(3, level)))(jnp.array([0.0, 1.0]))
print(greys.rgb)

import jax
import jax.numpy as jnp
from jax.tree_util import register_pytree_node


class Link:
    def __init__(self, area, conductivity, length):
        self.area, self.conductivity, self.length = area, conductivity, length


def flatten_link(link):
    return link.area, link.conductivity, link.length


register_pytree_node(Link, flatten_link, lambda _, children: Link(*children))


def resistance(network):
    return sum(link.length / (link.area * link.conductivity) for link in network["series"])


value, slopes = jax.value_and_grad(resistance)({"series": [Link(1.0, 2.0, 4.0), Link(2.0, 2.0, 4.0)]})
assert jnp.isclose(value, 3.0)
assert jnp.isclose(slopes["series"][0].length, 0.5)

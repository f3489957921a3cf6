import chex
import jax
import jax.numpy as jnp
from scipy import sparse


@chex.dataclass
class Graph:
    adjacency: chex.Array
    features: chex.Array


@jax.jit
def propagate(graph):
    return graph.features + graph.adjacency @ graph.features


links = sparse.coo_array(([1.0, 1.0], ([0, 1], [1, 2])), shape=(3, 3))
graph = Graph(adjacency=links.toarray(), features=jnp.array([1.0, 2.0, 4.0]))
mixed = propagate(graph)
assert mixed.tolist() == [3.0, 6.0, 4.0]

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy import sparse


class Graph(NamedTuple):
    adjacency: object
    degree: np.ndarray


def build_graph(paths, junctions):
    starts, ends = np.array(paths + [(b, a) for a, b in paths]).T
    links = sparse.coo_array((np.ones(len(starts)), (starts, ends)), shape=(junctions, junctions))
    return Graph(adjacency=links.toarray(), degree=links.sum(axis=0))


@jax.jit
def wander(graph, walkers, stay=0.5):
    moved = graph.adjacency @ (walkers / graph.degree)
    return stay * walkers + (1 - stay) * moved


def afternoon(graph, walkers, hours):
    for _ in range(hours):
        walkers = wander(graph, walkers)
    return walkers


park = build_graph([(0, 1), (1, 2), (1, 3)], junctions=4)
crowd = afternoon(park, jnp.array([12.0, 0.0, 0.0, 0.0]), hours=3)

assert np.allclose(crowd, [3.0, 6.0, 1.5, 1.5], atol=1e-3)

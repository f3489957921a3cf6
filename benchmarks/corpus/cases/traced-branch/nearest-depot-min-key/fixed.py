import jax
from jax import numpy as np

DEPOTS = np.array([[0.0, 5.0], [4.0, 0.0], [9.0, 9.0]])


def distance(a, b):
    return np.linalg.norm(a - b, axis=-1)


def route(customer):
    depot = DEPOTS[np.argmin(distance(DEPOTS, customer))]
    return depot - customer


legs = jax.vmap(route)(np.array([[1.0, 4.0], [8.0, 7.0]]))
assert np.allclose(legs, np.array([[-1.0, 1.0], [1.0, 2.0]]))

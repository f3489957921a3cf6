from fractions import Fraction

import jax
import jax.numpy as jnp
import numpy as np


def simpson_weights(points):
    pattern = [1] + [4 if i % 2 else 2 for i in range(1, points - 1)] + [1]
    return np.array([Fraction(p, 3 * (points - 1)) for p in pattern])


@jax.jit
def moment(power, *, nodes, weights):
    return jnp.sum(weights * nodes**power)


nodes = jnp.linspace(0.0, 1.0, 5)
weights = simpson_weights(5)
second = moment(2.0, nodes=nodes, weights=weights)
assert np.isclose(second, 1 / 3)

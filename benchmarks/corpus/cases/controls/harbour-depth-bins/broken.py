import jax
import jax.numpy as jnp
import numpy as np

SOUNDINGS = np.array([1.0, 3.0, 3.5, 7.0])


@jax.jit
def dredging_cost(rates):
    counts, _ = np.histogram(SOUNDINGS, bins=[0.0, 5.0, 2.0, 10.0])
    return jnp.dot(rates, counts)


cost = dredging_cost(jnp.array([10.0, 4.0, 1.0]))
assert cost == 19.0

import jax.numpy as jnp
import numpy as np


def clear_first(balances):
    try:
        balances[0] = 0.0
        route = "in place"
    except TypeError:
        balances = balances.at[0].set(0.0)
        route = "copied"
    return balances, route


balances, route = clear_first(jnp.asarray(np.array([4.0, 5.0])))
note = "{route}: shape {shape}".format(route=route, shape=balances.shape)
assert note == "copied: shape (2,)"

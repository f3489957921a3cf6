import jax
import jax.numpy as jnp
import numpy as np


def expected_shortfall(returns, worst=2):
    ordered = jnp.sort(returns)
    return -ordered[:worst].mean()


@jax.jit
def portfolio_risk(weights, history):
    return expected_shortfall(history @ weights)


history = jnp.array([[4.0, 2.0], [-6.0, -2.0], [1.0, 1.0], [0.0, -4.0]])
risk = portfolio_risk(jnp.array([0.5, 0.5]), history)
assert np.isclose(risk, 3.0)

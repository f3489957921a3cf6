import jax
import jax.numpy as jnp
from jax.scipy.optimize import minimize

def imbalance(inflow, wanted):
    return jnp.sum((2.0 * inflow - wanted) ** 2)

@jax.jit
def steady_inflow(start, wanted):
    return minimize(imbalance, start, args=(wanted,), method="BFGS").x

inflow = steady_inflow(jnp.ones(1), 6.0)
assert jnp.allclose(inflow, 3.0, atol=1e-3)

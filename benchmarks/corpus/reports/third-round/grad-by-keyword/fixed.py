import jax
import jax.numpy as jnp

def revenue(price, demand):
    return price * (demand - 2.0 * price)

marginal = jax.grad(revenue)
slope = marginal(3.0, demand=20.0)
assert slope.shape == ()
assert jnp.allclose(slope, 8.0)

import jax
import jax.numpy as jnp

def profit(price, unit_cost):
    cups = 100 - 10 * price
    return cups * (price - unit_cost)


price = 4
marginal = jax.grad(profit)(price, 1.0)
assert marginal.shape == ()
assert jnp.allclose(marginal, 30.0)

import jax
import jax.numpy as jnp

def bill(dishes, drinks):
    return 1.1 * (dishes.sum() + drinks.sum())


dishes = jnp.arange(15.0).reshape(5, 3)
drinks = jnp.full((5, 2), 3.5)
bills = jax.vmap(bill, in_axes=(0, 1))(dishes, drinks)
assert bills.shape == (5,)
assert jnp.allclose(bills[0], 11.0)

import jax
import jax.numpy as jnp


@jax.jit
def savings(deposit, rate, years):
    balance = 0.0
    return jax.lax.fori_loop(0, years, lambda _, b: b * (1 + rate) + deposit, balance)


def table(deposit, rate, longest):
    terms = jnp.arange(1, longest + 1)
    return jax.vmap(savings, in_axes=(None, None, 0))(deposit, rate, terms)


balances = table(100.0, 0.5, 3)
assert jnp.allclose(balances, jnp.array([100.0, 250.0, 475.0]))

import jax
import jax.numpy as jnp

edges = (0, 2, 4, 6)

@jax.jit
def group_totals(sales):
    totals = jnp.zeros(3)
    for g in range(3):
        totals = totals.at[g].set(sales[edges[g]:edges[g + 1]].sum())
    return totals

assert group_totals(jnp.arange(6.0)).tolist() == [1.0, 5.0, 9.0]

import jax
import jax.numpy as jnp


@jax.jit
def total_heat(piles):
    piles = dict(piles)
    for name in list(piles):
        if name.startswith("old_"):
            del piles[name]
    return sum(jnp.sum(heat) for heat in piles.values())


piles = {"leaf": jnp.array([1.0, 2.0]), "old_straw": jnp.ones(2), "peel": jnp.array([4.0])}
assert total_heat(piles) == 7.0

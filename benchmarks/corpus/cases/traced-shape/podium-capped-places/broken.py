from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, static_argnames="paid_places")
def payouts(times, purse, paid_places):
    places = jnp.minimum(paid_places, times.shape[0])
    shares = 0.5 ** jnp.arange(places)
    winners = jnp.argsort(times)[: shares.size]
    return jnp.zeros_like(times).at[winners].set(purse * shares / shares.sum())


heat = payouts(jnp.array([12.1, 11.4]), 300.0, paid_places=3)
final = payouts(jnp.array([10.9, 11.8, 10.2, 11.0]), 700.0, paid_places=3)

assert jnp.allclose(heat, jnp.array([100.0, 200.0]))
assert jnp.allclose(final, jnp.array([200.0, 0.0, 400.0, 100.0]))

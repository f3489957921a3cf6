import jax
import jax.numpy as jnp

def filtered(window, taps):
    return jnp.sum(window * taps)

windows = jnp.ones((5, 3))
taps = jnp.array([0.25, 0.5, 0.25])
smooth = jax.vmap(filtered)(windows, taps=taps)
assert smooth.tolist() == [1.0] * 5

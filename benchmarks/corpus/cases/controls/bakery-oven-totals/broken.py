import jax
import jax.numpy as jnp


@jax.jit
def shares(loaves):
    totals = jnp.sum(loaves, axis=1, keepdim=True)
    return loaves / totals


loaves = jnp.array([[10.0, 30.0], [20.0, 20.0]])
by_oven = shares(loaves)
assert by_oven.shape == (2, 2)
assert jnp.allclose(by_oven[0], jnp.array([0.25, 0.75]))

import jax
import jax.numpy as jnp


def received_power(gain, distance):
    return gain / distance**4


def sweep(gain, distances):
    return jax.vmap(received_power, in_axis=(None, 0))(gain, distances)


power = sweep(16.0, jnp.array([1.0, 2.0]))
assert jnp.allclose(power, jnp.array([16.0, 1.0]))

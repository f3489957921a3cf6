import jax
import jax.numpy as jnp

@jax.custom_jvp
def loudness(channels):
    return jnp.sqrt(jnp.sum(channels**2))


@loudness.defjvp
def loudness_rule(primals, tangents):
    (channels,), (change,) = primals, tangents
    level = loudness(channels)
    return level, jnp.sum(channels * change) / level


def miss(channels):
    return (loudness(channels) - 4.0) ** 2


nudge = jax.grad(miss)(jnp.array([3.0, 4.0]))
assert jnp.allclose(nudge, jnp.array([1.2, 1.6]))

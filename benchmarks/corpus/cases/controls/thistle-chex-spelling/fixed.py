import chex
import jax
import jax.numpy as jnp


@jax.jit
def spread(seeds, wind):
    chex.assert_equal_shape([seeds, wind])
    return seeds * wind


reach = spread(jnp.array([1.0, 2.0]), jnp.array([3.0, 4.0]))
assert reach.tolist() == [3.0, 8.0]

import jax
import jax.numpy as jnp
hidden = jnp.array([[1.0, 0.0, 0.5], [0.0, 1.0, 0.5]])
readout = jnp.array([[2.0], [3.0], [2.0]])


def elevation(spot):
    return jnp.tanh(spot @ hidden) @ readout


spots = jnp.array([[0.0, 0.0], [0.5, 0.1], [1.0, -1.0], [0.2, 0.2]])
slopes = jax.vmap(jax.grad(elevation))(spots)
assert slopes.shape == (4, 2)
assert jnp.allclose(slopes[0], jnp.array([3.0, 4.0]))

import jax.numpy as jnp

def rotation(angle):
    c, s = jnp.cos(angle), jnp.sin(angle)
    return jnp.ndarray([[c, -s], [s, c]])

quarter = rotation(jnp.pi / 2)
turned = quarter @ jnp.array([1.0, 0.0])
assert quarter.shape == (2, 2)
assert jnp.allclose(turned, jnp.array([0.0, 1.0]), atol=1e-6)

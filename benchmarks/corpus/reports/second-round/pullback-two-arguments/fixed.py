import jax
import jax.numpy as jnp

def to_cartesian(radius, angle):
    return radius * jnp.cos(angle), radius * jnp.sin(angle)

point, pullback = jax.vjp(to_cartesian, 2.0, 0.0)
d_radius, d_angle = pullback((1.0, 1.0))
assert jnp.allclose(d_radius, 1.0)
assert jnp.allclose(d_angle, 2.0)

import jax
import jax.numpy as jnp

TIMES = jnp.array([1.0, 2.0])
HEIGHTS = jnp.array([3.0, 6.0])


def misfit(rate):
    residuals = rate * TIMES - HEIGHTS
    return jnp.sum(residuals**2), residuals


slope = jax.grad(misfit)
curvature = jax.grad(slope)


def newton(rate):
    return rate - slope(rate) / curvature(rate)


rate = newton(0.0)
assert jnp.isclose(rate, 3.0)
assert jnp.allclose(misfit(rate)[1], 0.0)

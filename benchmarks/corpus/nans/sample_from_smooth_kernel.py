"""Samples are drawn from a smooth kernel's covariance without jitter."""
# After https://github.com/jax-ml/jax/issues/14345
import jax
import jax.numpy as jnp

def covariance(grid, reach):
    return jnp.exp(-0.5 * ((grid[:, None] - grid[None]) / reach) ** 2)

def function(key, grid):
    spread = covariance(grid, 1.0)
    curve = jax.random.multivariate_normal(key, jnp.zeros(len(grid)), spread)  # culprit
    return curve - curve.mean()

args = (jax.random.key(0), jnp.linspace(0.0, 1.0, 30))

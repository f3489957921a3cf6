"""The normal equations are solved with a feature that appears twice."""
import jax.numpy as jnp

def design(x):
    return jnp.stack([jnp.ones_like(x), x, x], axis=1)

def function(x, y):
    columns = design(x)
    gram = columns.T @ columns
    weights = jnp.linalg.solve(gram, columns.T @ y)  # culprit
    return columns @ weights

args = (jnp.array([-1.0, -1.0, 1.0, 1.0]), jnp.array([0.0, 1.0, 2.0, 4.0]))

"""Hand-written correlations are not positive definite, and their Cholesky factor is taken."""
# After https://github.com/jax-ml/jax/issues/775
import jax
import jax.numpy as jnp

def whiten(correlations, returns):
    factor = jnp.linalg.cholesky(correlations)  # culprit
    return jax.scipy.linalg.solve_triangular(factor, returns, lower=True)

@jax.jit
def function(correlations, prices):
    returns = jnp.log(prices[1] / prices[0])
    returns = jnp.where(prices[0] > 0, returns, 0.0)
    return jnp.sum(whiten(correlations, returns) ** 2)

args = (
    jnp.array([[1.0, 0.9, -0.9], [0.9, 1.0, 0.9], [-0.9, 0.9, 1.0]]),
    jnp.array([[10.0, 0.0, 5.0], [11.0, 0.0, 4.0]]),
)

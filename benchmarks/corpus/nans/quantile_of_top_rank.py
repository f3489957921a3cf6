"""Ranks are divided by their count, so the normal quantile of exactly one is taken."""
# After https://github.com/jax-ml/jax/issues/20430
import jax
import jax.numpy as jnp

def normal_scores(values):
    ranks = jnp.argsort(jnp.argsort(values)) + 1
    shares = ranks / len(values)
    return jax.scipy.special.ndtri(shares)  # culprit

def function(a, b):
    return jnp.mean(normal_scores(a) * b)

args = (jnp.array([3.0, 1.0, 4.0, 2.0]), jnp.array([0.5, -1.0, 1.5, 0.2]))

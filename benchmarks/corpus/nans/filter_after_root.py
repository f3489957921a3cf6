"""Dry channels are filtered out after the root is taken, not before."""
# After https://github.com/jax-ml/jax/issues/19089
import jax
import jax.numpy as jnp

def outflow(level, sills):
    head = level - sills
    speed = jnp.sqrt(19.6 * head)  # culprit
    wet = head > 0
    return jnp.sum(speed[wet])

function = jax.grad(outflow)
args = (jnp.array(2.0), jnp.array([0.5, 1.0, 3.0]))

"""One where guards a logarithm's value, but not its derivative at an empty cell."""
# After https://github.com/sail-sg/jax_xc/pull/29
import jax
import jax.numpy as jnp

@jax.checkpoint
def local_term(density):
    logs = jnp.log(density)  # culprit
    logs = jnp.where(density > 0, logs, 0.0)
    return density * logs

def entropy(weights, basis):
    return -jnp.sum(local_term(basis @ weights))

function = jax.jit(jax.grad(entropy))
args = (jnp.array([0.6, 0.4]), jnp.array([[1.0, 0.2], [0.0, 0.0], [0.3, 0.9]]))

"""The second derivative of a logarithm overflows at a tiny amplitude."""
# After https://github.com/jax-ml/jax/issues/6181
import jax
import jax.numpy as jnp

def log_amplitude(position):
    amplitude = jnp.exp(-jnp.sum(position**2))
    return jnp.log(amplitude)  # culprit

def laplacian(position):
    return jnp.trace(jax.hessian(log_amplitude)(position))

function = jax.vmap(laplacian)
args = (jnp.array([[0.5, 0.5], [6.0, 5.0]]),)

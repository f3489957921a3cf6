"""A spring's length is a norm, differentiated where its two ends coincide."""
# After https://github.com/jax-ml/jax/issues/3058
import jax
import jax.numpy as jnp

def lengths(nodes):
    gaps = nodes[1:] - nodes[:-1]
    return jnp.linalg.norm(gaps, axis=-1)  # culprit

def energy(nodes):
    return jnp.sum((lengths(nodes) - 1.0) ** 2) + 9.8 * nodes[:, 1].sum()

function = jax.jit(jax.grad(energy))
args = (jnp.array([[0.0, 0.0], [1.0, 0.0], [1.0, 0.0], [2.0, 1.0]]),)

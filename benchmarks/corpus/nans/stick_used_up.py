"""A unit vector is built piece by piece, and the root of what remains is differentiated at zero."""
# After https://github.com/jax-ml/jax/issues/6752
import jax
import jax.numpy as jnp

def unit_vector(raw):
    shares = jnp.append(jnp.tanh(raw), 1.0)
    row = jnp.zeros(3)
    for i in range(3):
        row = row.at[i].set(shares[i] * room(row))
    return row

def room(row):
    left = 1.0 - jnp.sum(row**2)
    return jnp.sqrt(left)  # culprit

def score(raw):
    return unit_vector(raw) @ jnp.array([0.2, 0.5, 0.3])

function = jax.grad(score)
args = (jnp.array([0.0, 20.0]),)

"""The branch that select discards overflows, which spoils the gradient."""
# After https://github.com/sail-sg/jax_xc/pull/28
import jax
import jax.numpy as jnp

def soft_ramp(x):
    grown = jnp.exp(x)  # culprit
    return jax.lax.select(x > 20.0, x, jnp.log1p(grown))

def total(gain, inputs):
    return soft_ramp(gain * inputs).sum()

function = jax.grad(total)
args = (jnp.array(10.0), jnp.array([-1.0, 0.3, 12.0]))

"""An explicit integrator takes steps too long for a cubic restoring force."""
# After https://github.com/patrick-kidger/diffrax/issues/742
import jax
import jax.numpy as jnp

def force(x):
    return -(x**3)  # culprit

def function(start, dt):
    def advance(x, _):
        x = x + dt * force(x)
        return x, x

    return jax.lax.scan(advance, start, None, length=12)[1]

args = (jnp.array([0.5, 3.0]), jnp.array(0.5))

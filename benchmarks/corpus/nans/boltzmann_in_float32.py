"""Exponentials that would fit in float64 overflow in float32, inside one branch of a cond."""
# After https://github.com/jax-ml/jax/issues/1973
import jax
import jax.numpy as jnp

def thermal(energies, temperature):
    weights = jnp.exp(-energies / temperature)  # culprit
    return weights / weights.sum()

def frozen(energies, temperature):
    return jax.nn.one_hot(jnp.argmin(energies), len(energies))

@jax.jit
def function(energies, temperature):
    return jax.lax.cond(temperature > 0, thermal, frozen, energies, temperature)

args = (jnp.array([-13.6, -3.4, -1.5]), jnp.array(0.1))

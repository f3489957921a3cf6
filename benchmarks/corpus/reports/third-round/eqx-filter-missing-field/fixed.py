import equinox as eqx
import jax
import jax.numpy as jnp

class Oscillator(eqx.Module):
    stiffness: jax.Array
    damping: jax.Array

system = Oscillator(jnp.array(4.0), jnp.array(0.3))
trainable = jax.tree.map(lambda _: False, system)
trainable = eqx.tree_at(lambda m: m.damping, trainable, True)
free, held = eqx.partition(system, trainable)
assert free.stiffness is None and held.damping is None

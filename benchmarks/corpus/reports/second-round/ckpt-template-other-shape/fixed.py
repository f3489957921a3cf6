import tempfile
import equinox as eqx
import jax
import jax.numpy as jnp

class Amplifier(eqx.Module):
    gain: jax.Array

trained = Amplifier(gain=jnp.array([2.5]))
with tempfile.TemporaryDirectory() as folder:
    eqx.tree_serialise_leaves(f"{folder}/amp.eqx", trained)
    blank = Amplifier(gain=jnp.zeros((1,)))
    loaded = eqx.tree_deserialise_leaves(f"{folder}/amp.eqx", blank)
assert loaded.gain.tolist() == [2.5]

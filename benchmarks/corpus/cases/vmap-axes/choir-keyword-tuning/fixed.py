import jax
import jax.numpy as jnp


def nearest_note(pitch, scale):
    cents = 1200 * jnp.log2(pitch / scale)
    note = jnp.abs(cents).argmin()
    return note, cents[note]


pentatonic = jnp.array([220.0, 247.5, 275.0, 330.0, 366.7])
sung = jnp.array([221.0, 330.0, 270.0])

notes, drift = jax.vmap(nearest_note, in_axes=(0, None))(sung, pentatonic)

assert notes.tolist() == [0, 3, 2]
assert float(drift[0]) > 0 and abs(float(drift[1])) < 1e-2 and float(drift[2]) < 0

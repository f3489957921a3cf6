import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Spectrum:
    flux: jax.Array
    wavelengths: jax.Array = struct.field(pytree_node=False)


@jax.jit
def centroid(spectrum):
    return spectrum.flux @ spectrum.wavelengths / spectrum.flux.sum()


def observe(shift):
    return Spectrum(jnp.array([1.0, 2.0, 1.0]), jnp.array([400.0, 500.0, 600.0]) + shift)


centres = [float(centroid(observe(shift))) for shift in (0.0, 10.0)]
assert centres == [500.0, 510.0]

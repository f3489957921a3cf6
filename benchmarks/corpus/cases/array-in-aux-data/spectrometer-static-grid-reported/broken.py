import jax
import jax.numpy as jnp
import numpy as np
from flax import struct


@struct.dataclass
class Spectrum:
    counts: jax.Array
    wavelengths: np.ndarray = struct.field(pytree_node=False)


def read_exposure(counts):
    return Spectrum(jnp.array(counts), np.linspace(400.0, 700.0, 4))


@jax.jit
def centroid(spectrum):
    return jnp.sum(spectrum.counts * spectrum.wavelengths) / spectrum.counts.sum()


blue = centroid(read_exposure([3.0, 1.0, 0.0, 0.0]))
red = centroid(read_exposure([0.0, 0.0, 1.0, 1.0]))

assert float(blue) == 425.0 and float(red) == 650.0

import jax.numpy as jnp
import numpy as np
from jax import jit


def reorient(volume, order):
    return jnp.transpose(volume, order)


fast_reorient = jit(reorient, static_argnums=(1,))


def canonical(scan):
    order = np.argsort(scan["spacing"])
    return fast_reorient(scan["voxels"], order)


scan = {"voxels": jnp.zeros((2, 3, 4)), "spacing": [3.0, 0.5, 1.0]}
volume = canonical(scan)
assert volume.shape == (3, 4, 2)

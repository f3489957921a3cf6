import jax
import jax.numpy as jnp
import numpy as np


def face_flux(density, speed):
    flux = np.zeros(len(density) + 1)
    flux[1:-1] = speed * density[:-1]
    return flux


@jax.jit
def advect(density, speed):
    flux = face_flux(density, speed)
    return density - jnp.diff(flux)


traffic = advect(jnp.array([4.0, 2.0, 0.0]), 0.5)
assert np.allclose(traffic, [2.0, 3.0, 1.0])

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np


def cut_patches(transect, width):
    count = len(transect) // width
    patches = np.empty((count, width), dtype=float)
    for i in range(count):
        patches[i] = transect[i * width : (i + 1) * width]
    return patches


class Roughness(eqx.Module):
    gain: jax.Array

    def __call__(self, patch):
        return self.gain * jnp.ptp(jnp.asarray(patch))


model = Roughness(jnp.array(2.0))
patches = cut_patches(np.array([1.0, 2.0, 4.0, 3.0, 3.0, 3.5]), 3)
scores = jax.jit(jax.vmap(model))(patches)
assert np.allclose(scores, [6.0, 1.0])

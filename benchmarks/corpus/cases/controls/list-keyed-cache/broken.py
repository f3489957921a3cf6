import jax
import jax.numpy as jnp
import numpy as np

WINDOWS = {}


def window(sizes):
    key = sizes
    if key not in WINDOWS:
        WINDOWS[key] = np.outer(np.hanning(sizes[0]), np.hanning(sizes[1]))
    return WINDOWS[key]


@jax.jit
def apodise(image):
    return image * window([image.shape[0], image.shape[1]])


tapered = apodise(jnp.ones((3, 5)))
assert jnp.allclose(tapered[1], jnp.array([0.0, 0.5, 1.0, 0.5, 0.0]))

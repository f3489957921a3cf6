import jax
import jax.numpy as jnp

def neighbourhoods(image):
    border = (1, 1)
    return jax.lax.conv_general_dilated_patches(image, (3, 3), (1, 1), border)

image = jnp.ones((1, 1, 6, 6))
patches = neighbourhoods(image)
assert patches.shape == (1, 9, 6, 6)
assert patches[0, :, 0, 0].sum() == 4

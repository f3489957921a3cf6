"""The nearest rotation is differentiated at a matrix whose singular values are equal."""
# After https://github.com/jax-ml/jax/issues/2311
import jax
import jax.numpy as jnp

def nearest_rotation(deformation):
    left, _, right = jnp.linalg.svd(deformation, full_matrices=False)  # culprit
    return left @ right

def misalignment(deformation, goal):
    return jnp.sum((nearest_rotation(deformation) - goal) ** 2)

function = jax.grad(misalignment)
args = (jnp.eye(3), jnp.roll(jnp.eye(3), 1, axis=0))

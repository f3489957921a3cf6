import jax.numpy as jnp
from jax import jit, lax


def second_difference(signal):
    stencil = jnp.array([[[1.0, -2.0, 1.0]]])
    return lax.conv_general_dilated(signal[:, None, :], stencil, window_strides=(1,), padding="VALID")[:, 0]


@jit
def roughness(profiles):
    compact = profiles.astype(jnp.bfloat16)
    return jnp.abs(second_difference(compact)).sum(-1)


scores = roughness(jnp.array([[0.0, 1.0, 4.0, 9.0], [1.0, 2.0, 3.0, 4.0]]))
assert scores.tolist() == [4.0, 0.0]

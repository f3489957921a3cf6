import jax
import jax.numpy as jnp


@jax.jit
def smooth(threads):
    window = jnp.array([0.25, 0.5, 0.25])
    return jnp.convolve(threads, window, mode="equal")


threads = jnp.array([0.0, 4.0, 0.0, 0.0])
softened = smooth(threads)
assert softened.shape == threads.shape
assert softened.tolist() == [1.0, 2.0, 1.0, 0.0]

import jax
import jax.numpy as jnp


@jax.jit
def snv(spectra):
    # standard normal variate, one jar at a time
    centred = spectra - spectra.mean(axis=1, keepdims=True)
    return centred / centred.std(axis=1, keepdims=True)


@jax.jit
def smooth(spectra, window):
    half = len(window) // 2
    padded = jnp.pad(spectra, ((0, 0), (half, half)), mode="edge")
    return jax.vmap(lambda row: jnp.convolve(row, window, mode="valid"))(padded)


def ridge(T, y, alpha):
    gram = T.T @ T + alpha * jnp.eye(T.shape[1])
    return jnp.linalg.solve(gram, T.T @ y)

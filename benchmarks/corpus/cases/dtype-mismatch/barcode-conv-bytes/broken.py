import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Float


class EdgeFinder:
    def __init__(self, taps):
        self.kernel = jnp.asarray(taps, jnp.float32).reshape(1, 1, -1)

    def __call__(self, lines: Float[Array, "batch width"]) -> Float[Array, "batch edges"]:
        return lax.conv(lines[:, None], self.kernel, window_strides=(1,), padding="VALID")[:, 0]


def decode(raw, width):
    return np.frombuffer(raw, dtype=np.uint8).reshape(-1, width)


def make_counter(finder, threshold):
    @jax.jit
    def count_bars(lines):
        return jnp.sum(finder(lines) < -threshold, axis=1)

    return count_bars


count_bars = make_counter(EdgeFinder(taps=[-1.0, 1.0]), threshold=100.0)
scans = [bytes([250, 5, 250, 5, 250]), bytes([240, 240, 10, 10, 240])]
bars = jnp.concatenate([count_bars(decode(raw, width=5)) for raw in scans])

assert jnp.array_equal(bars, jnp.array([2, 1]))

import jax
import jax.numpy as jnp
from jax import lax


class Stacker:
    def __init__(self, flat_field, storage=jnp.float16):
        self.flat_field = jnp.asarray(flat_field, jnp.float32)
        self.storage = storage

    def calibrated(self, frame):
        return frame / self.flat_field

    def combine(self, frames):
        def add_frame(index, stack):
            return stack + self.calibrated(frames[index])

        empty = jnp.zeros(frames.shape[1:], self.storage)
        return lax.fori_loop(0, len(frames), add_frame, empty) / len(frames)


def observe(stacker, nights):
    combine = jax.jit(stacker.combine)
    return [combine(frames.astype(stacker.storage)) for frames in nights]


nights = jnp.arange(12.0).reshape(2, 2, 3)
first, second = observe(Stacker(flat_field=[1.0, 0.5, 2.0]), nights)

assert jnp.allclose(first, jnp.array([1.5, 5.0, 1.75]), atol=1e-3)
assert jnp.allclose(second, jnp.array([7.5, 17.0, 4.75]), atol=1e-3)

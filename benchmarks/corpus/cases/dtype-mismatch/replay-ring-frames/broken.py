import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Ring:
    frames: jax.Array
    cursor: jax.Array

    def push(self, frame):
        pixels = jnp.round(255 * frame)
        frames = jax.lax.dynamic_update_slice(self.frames, pixels[None], (self.cursor, 0))
        return self.replace(frames=frames, cursor=(self.cursor + 1) % len(frames))


ring = Ring(jnp.zeros((3, 2), jnp.uint8), jnp.int32(0))
ring, _ = jax.lax.scan(lambda r, f: (r.push(f), None), ring, jnp.array([[1.0, 0.0], [0.2, 0.4]]))
assert ring.frames.tolist() == [[255, 0], [51, 102], [0, 0]]

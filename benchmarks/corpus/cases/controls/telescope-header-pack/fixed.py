import struct

import jax
import jax.numpy as jnp
import numpy as np


def serialise(frame):
    header = struct.pack("<III", frame.ndim, *frame.shape)
    return header + np.asarray(frame).tobytes()


exposures = jnp.ones((4, 2, 3))
stacked = jax.jit(lambda x: x.mean(axis=0))(exposures)
blob = serialise(stacked)
assert len(blob) == 12 + 6 * 4

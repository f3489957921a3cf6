import io

import jax.numpy as jnp
import numpy as np
from jax import value_and_grad


def restore(buffer):
    buffer.seek(0)
    return np.load(buffer, allow_pickle=True).item()


def heating(drive):
    return jnp.sum(drive["volts"] ** 2) * drive["duty"]


buffer = io.BytesIO()
np.save(buffer, {"volts": np.array([1.0, 2.0]), "duty": np.array(0.5)})
drive = restore(buffer)
rate, slopes = value_and_grad(heating)(drive)
assert np.isclose(rate, 2.5)
assert np.allclose(slopes["volts"], [1.0, 2.0])

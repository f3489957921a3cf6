import jax
import jax.numpy as jnp
import numpy as np

RAW = np.array([2.0, 2.5, 3.0], dtype=">f4").tobytes()


def read_log(raw):
    density = np.frombuffer(raw, dtype=">f4").astype(np.float32)
    return {"curves": {"density": density}, "spacing": 10.0}


@jax.jit
def overburden(log):
    return jnp.cumsum(log["curves"]["density"]) * log["spacing"]


log = read_log(RAW)
stress = overburden(log)
assert np.allclose(stress, [20.0, 45.0, 75.0])

import io

import jax
import jax.numpy as jnp
import numpy as np

LOG = "hour,celsius\n1,-2.0\n2,-1.0\n3,4.0\n"


@jax.jit
def frost_hours(celsius):
    return jnp.sum(jnp.where(celsius < 0, -celsius, 0.0))


table = np.loadtxt(io.StringIO(LOG), delimiter=",", skiprows=1)
exposure = frost_hours(table[:, 1])
assert exposure == 3.0

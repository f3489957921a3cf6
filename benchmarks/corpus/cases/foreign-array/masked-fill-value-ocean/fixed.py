import jax
import jax.numpy as jnp
import numpy as np


def read_temperatures():
    raw = np.array([[10.0, -999.0, 14.0], [-999.0, 6.0, 8.0]])
    return np.ma.masked_equal(raw, -999.0).filled(np.nan)


@jax.jit
def zonal_mean(field):
    return jnp.nanmean(field, axis=1)


def anomaly(field, climatology):
    return zonal_mean(field) - climatology


result = anomaly(read_temperatures(), jnp.array([11.0, 8.0]))
assert result.tolist() == [1.0, -1.0]

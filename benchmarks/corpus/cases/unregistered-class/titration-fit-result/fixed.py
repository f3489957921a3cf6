from dataclasses import dataclass

import jax
import jax.numpy as jnp
from jax import vmap


@jax.tree_util.register_dataclass
@dataclass(slots=True)
class Fit:
    slope: float
    intercept: float


def fit_line(volume, ph):
    centred = volume - volume.mean()
    slope = centred @ ph / (centred @ centred)
    return ph.max(), Fit(slope, ph.mean() - slope * volume.mean())


curves = jnp.array([[3.0, 4.0, 5.0], [2.0, 4.0, 6.0]])
peaks, fits = vmap(fit_line, in_axes=(None, 0))(jnp.arange(3.0), curves)
assert fits.slope.tolist() == [1.0, 2.0]
assert fits.intercept.tolist() == [3.0, 2.0]

import io

import jax
import numpy as np

CSV = "parallax,flux\n0.5,4.0\n0.25,1.0\n0.1,2.0"


def read_catalogue(text):
    rows = np.genfromtxt(io.StringIO(text), delimiter=",", names=True)
    return rows


@jax.jit
def luminosity(stars):
    return stars["flux"] / stars["parallax"] ** 2


stars = read_catalogue(CSV)
power = luminosity(stars)
assert np.allclose(power, [16.0, 16.0, 200.0])

import io

import jax.numpy as jnp
import pandas as pd

CSV = """tonnes,grade
200,5%
100,20%
"""


def load_assays():
    frame = pd.read_csv(io.StringIO(CSV))
    return frame.to_numpy()


def contained_metal(assays):
    assays = jnp.asarray(assays)
    return jnp.sum(assays[:, 0] * assays[:, 1] / 100)


metal = contained_metal(load_assays())
assert jnp.isclose(metal, 30.0)

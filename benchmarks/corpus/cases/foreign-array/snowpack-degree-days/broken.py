import jax.numpy as jnp
import pandas as pd
from jax import lax

weather = pd.DataFrame({"snow": [10.0, 0.0, 5.0], "celsius": [-3.0, 2.0, 1.0]})


def forcings(frame):
    return {"snow": frame["snow"].to_numpy(), "warmth": frame["celsius"].clip(lower=0.0)}


def day(pack, forcing):
    pack = jnp.maximum(pack + forcing["snow"] - 3.0 * forcing["warmth"], 0.0)
    return pack, pack


drivers = forcings(weather)
_, depth = lax.scan(day, 0.0, drivers)
assert depth.tolist() == [10.0, 4.0, 6.0]

import jax
import jax.numpy as jnp
import pandas as pd

nights = pd.DataFrame({"date": ["12/08/2021", "14/08/2021"], "count": [80, 40]})
dates = pd.to_datetime(nights["date"], format="%m/%d/%Y")
days = (dates - dates.min()).dt.days.to_numpy()


@jax.jit
def decline(days, counts):
    return jnp.diff(counts) / jnp.diff(days)


rate = decline(days, nights["count"].to_numpy())
assert rate.tolist() == [-20.0]

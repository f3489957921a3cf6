import diffrax
import jax.numpy as jnp
import pandas as pd


def sampling_days(log):
    dates = pd.to_datetime(log["date"])
    return (dates - dates.iloc[0]).dt.days.to_numpy()


def activity(days, rate):
    ts = jnp.asarray(days) * 1.0
    term = diffrax.ODETerm(lambda t, y, args: -rate * y)
    saveat = diffrax.SaveAt(ts=ts)
    return diffrax.diffeqsolve(term, diffrax.Heun(), 0.0, ts[-1], 0.05, 1.0, saveat=saveat).ys


log = pd.DataFrame({"date": ["2024-03-01", "2024-03-03", "2024-03-05"]})
curve = activity(sampling_days(log), rate=0.5)
assert jnp.allclose(curve, jnp.exp(jnp.array([0.0, -1.0, -2.0])), atol=1e-3)

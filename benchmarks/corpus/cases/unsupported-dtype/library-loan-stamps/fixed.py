import jax
import jax.numpy as jnp
import pandas as pd

OPENING = pd.Timestamp("2024-03-01")


def load_loans():
    issued = pd.to_datetime(["2024-03-01", "2024-03-04", "2024-03-11"])
    return pd.DataFrame({"issued": issued, "books": [2.0, 1.0, 4.0]})


def as_batch(frame):
    frame = frame.assign(issued=(frame["issued"] - OPENING).dt.days)
    return {name: frame[name].to_numpy() for name in frame.columns}


class Fines:
    def __init__(self, daily, grace):
        self.daily, self.grace = daily, grace
        self.total = jax.jit(self._total)

    def _total(self, batch, today):
        late = jnp.maximum(today - batch["issued"] - self.grace, 0)
        return self.daily * jnp.sum(late * batch["books"])


fines = Fines(daily=0.2, grace=14)
batch = as_batch(load_loans())
owed = [fines.total(batch, today=day) for day in (16, 30)]

assert jnp.allclose(jnp.stack(owed), jnp.array([0.8, 13.8]), atol=1e-3)

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd


class Ledger:
    def __init__(self, rows):
        table = pd.DataFrame(rows, columns=["crates", "litres"])
        self.table = table[table["litres"] != "spoiled"]

    def batch(self):
        crates = self.table["crates"].to_numpy(dtype=np.float32)
        litres = self.table["litres"].to_numpy(dtype=np.float32)
        return {"crates": crates, "litres": litres}


def misfit(rate, batch):
    return jnp.mean((rate * batch["crates"] - batch["litres"]) ** 2)


optimiser = optax.sgd(0.05)


@jax.jit
def step(rate, state, batch):
    updates, state = optimiser.update(jax.grad(misfit)(rate, batch), state)
    return optax.apply_updates(rate, updates), state


ledger = Ledger([(1, 9.5), (2, "spoiled"), (3, 27.0), (2, 19.0)])
rate = jnp.zeros(())
state = optimiser.init(rate)
for _ in range(12):
    rate, state = step(rate, state, batch=ledger.batch())

assert np.allclose(rate, 9.1737, atol=1e-3)

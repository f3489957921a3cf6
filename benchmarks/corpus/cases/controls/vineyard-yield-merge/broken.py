import jax
import jax.numpy as jnp
import pandas as pd


@jax.jit
def tonnes(vines, kilos):
    return vines * kilos / 1000


harvest = tonnes(jnp.array([500.0, 2000.0]), jnp.array([2.0, 3.0]))
yields = pd.DataFrame({"plot_key": ["a", "b"], "tonnes": harvest.tolist()})
owners = pd.DataFrame({"plot": ["a", "b"], "owner": ["north", "south"]})
table = owners.merge(yields, on="plot")
assert table["tonnes"].round(3).tolist() == [1.0, 6.0]

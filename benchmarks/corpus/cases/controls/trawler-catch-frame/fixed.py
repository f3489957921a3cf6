import jax
import jax.numpy as jnp
import pandas as pd

BOATS = [("heron", "north"), ("tern", "south")]


@jax.jit
def landed(hauls):
    return hauls.sum(axis=1)


table = pd.DataFrame(BOATS, columns=["boat", "ground"])
table["tonnes"] = landed(jnp.array([[1.0, 2.0], [3.0, 4.0]])).tolist()
assert table["tonnes"].tolist() == [3.0, 7.0]

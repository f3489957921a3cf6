import jax
import jax.numpy as jnp
import pandas as pd


@jax.jit
def daily_value(prices, holdings):
    return prices @ holdings


def value_book(table, positions):
    prices = jnp.asarray(table.to_numpy())
    return daily_value(prices, positions[table.columns].to_numpy())


table = pd.DataFrame({"zinc": [1.0, 2.0], "copper": [10.0, 20.0]})
trades = pd.DataFrame({"metal": ["zinc", "copper", "zinc"], "lots": [2.0, 1.0, 3.0]})
positions = trades.groupby("metal")["lots"].sum()
book = value_book(table, positions)
assert book.tolist() == [15.0, 30.0]

import jax
import jax.numpy as jnp


def grow(stock):
    return stock * 2


def harvest(stock):
    return stock - 3


POLICIES = [grow, harvest]


def season(stock, regime):
    policy = POLICIES[regime]
    stock = policy(stock)
    return stock, stock


final, path = jax.lax.scan(season, 4.0, jnp.array([0, 1, 0]))
assert path.tolist() == [8.0, 5.0, 10.0]
assert final == 10.0

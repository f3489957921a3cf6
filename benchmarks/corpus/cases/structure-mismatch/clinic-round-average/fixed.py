import jax.numpy as jnp
from jax import tree


def client(level, with_bias=True):
    head = {"weights": jnp.full(2, level), "bias": jnp.array(level) if with_bias else jnp.array(0.0)}
    return {"blocks": [{"weights": jnp.ones(2)}, head]}


def federate(models, shares):
    return tree.map(lambda *leaves: sum(s * leaf for s, leaf in zip(shares, leaves)), *models)


clients = [client(4.0, with_bias=False), client(2.0), client(6.0)]
merged = federate(clients, shares=[0.5, 0.25, 0.25])
assert merged["blocks"][1]["bias"] == 2.0
assert merged["blocks"][1]["weights"].tolist() == [4.0, 4.0]

import json

import jax.numpy as jnp

FEEDS = [
    '[{"hour": 9, "riders": 120}, {"hour": 10, "riders": 180}]',
    '[{"hour": 9, "riders": 90}, {"hour": 10}, {"hour": 11, "riders": 150}]',
]


class Lift:
    def __init__(self, capacity):
        self.capacity = capacity
        self.loads = []

    def ingest(self, text):
        counts = [entry.get("riders") for entry in json.loads(text)]
        self.loads.append(mean_load(counts, capacity=self.capacity))


def mean_load(counts, *, capacity):
    share = jnp.array(counts) / capacity
    return jnp.nanmean(jnp.clip(share, 0.0, 1.0))


lift = Lift(capacity=200.0)
for feed in FEEDS:
    lift.ingest(feed)

assert jnp.allclose(lift.loads[0], 0.75, atol=1e-3)
assert jnp.allclose(lift.loads[1], 0.6, atol=1e-3)

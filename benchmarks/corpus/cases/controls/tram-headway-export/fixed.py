import json

import jax
import jax.numpy as jnp


@jax.jit
def mean_headway(arrivals):
    return jnp.diff(arrivals).mean()


stops = ["quay", "market", "quay"]
arrivals = jnp.array([0.0, 6.0, 14.0])
report = {"headway": float(mean_headway(arrivals)), "stops": sorted(set(stops))}
text = json.dumps(report)
assert json.loads(text) == {"headway": 7.0, "stops": ["market", "quay"]}

import json

import jax
import jax.numpy as jnp


@jax.jit
def flock_centre(positions):
    return {"centre": positions.mean(axis=0), "spread": positions.std(axis=0)}


def report(positions):
    summary = jax.device_get(flock_centre(positions))
    return json.dumps({name: value.tolist() for name, value in summary.items()})


positions = jnp.array([[0.0, 0.0], [2.0, 4.0]])
text = report(positions)
assert json.loads(text)["centre"] == [1.0, 2.0]

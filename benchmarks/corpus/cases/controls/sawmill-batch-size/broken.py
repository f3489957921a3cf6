import json

import jax
import jax.numpy as jnp

config = json.loads('{"batch_size": "2", "kerf": 0.5}')
size = config["batch_size"]
logs = [4.0, 6.0, 3.0, 5.0]
starts = range(0, len(logs), size)


@jax.jit
def usable(lengths):
    return jnp.sum(lengths - config["kerf"])


totals = [float(usable(jnp.array(logs[i : i + size]))) for i in starts]
assert totals == [9.0, 7.0]

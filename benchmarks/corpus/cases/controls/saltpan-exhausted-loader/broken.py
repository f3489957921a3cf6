import jax
import jax.numpy as jnp
import numpy as np


def batches(depths, size):
    for start in range(0, len(depths), size):
        yield {"depth": depths[start : start + size], "weights": None}


@jax.jit
def evaporation(batch):
    return 0.5 * jnp.sum(batch["depth"])


depths = np.arange(6.0)
loader = batches(depths, 2)
count = sum(1 for _ in loader)
first = evaporation(next(loader))
assert count == 3
assert first == 0.5

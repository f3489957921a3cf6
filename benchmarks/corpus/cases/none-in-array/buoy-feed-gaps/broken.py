import json

import jax
import jax.numpy as jnp

FEED = '[{"id": 1, "waves": [1.0, 3.0, 2.0]}, {"id": 2, "waves": [4.0, null, 2.0]}]'


def read_heights(feed):
    heights = [buoy["waves"] for buoy in json.loads(feed)]
    return jnp.array(heights)


@jax.jit
def mean_state(heights):
    return jnp.nanmean(heights, axis=1)


state = mean_state(read_heights(FEED))
assert state.tolist() == [2.0, 3.0]

import json

import jax
import jax.numpy as jnp


def snapshot(gait):
    return json.dumps(jax.tree.map(float, gait))


def restore(text):
    saved = json.loads(text)
    saved["legs"] = tuple(saved["legs"])
    return saved


def largest_change(live, saved):
    changes = jax.tree_util.tree_map(lambda a, b: jnp.abs(a - b), live, saved)
    return max(jax.tree.leaves(changes))


gait = {"period": jnp.array(1.0), "legs": ({"phase": jnp.array(0.25)}, {"phase": jnp.array(0.75)})}
text = snapshot(gait)
gait = jax.tree.map(lambda value: value * 1.5, gait)
change = largest_change(gait, restore(text))
assert change == 0.5

import re

import jax
import jax.numpy as jnp


def decay_by_depth(grads):
    scaled = {}
    for name, grad in grads.items():
        depth = int(re.match(r"layer_(\d+)", name).group(1))
        scaled[name] = grad * 0.5**depth
    return scaled


grads = {"layer_0": jnp.ones(2), "layer_2": jnp.ones(2)}
scaled = jax.jit(decay_by_depth)(grads)
assert jnp.allclose(scaled["layer_2"], 0.25)

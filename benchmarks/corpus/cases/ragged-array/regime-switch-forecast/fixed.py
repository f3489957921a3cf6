import json

import jax
import jax.numpy as jnp
from jax import lax

TEXT = """{"start": [1.0, 0.0, 0.0],
 "transition": [[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], [0.0, 0.0, 1.0]]}"""


def load(text):
    spec = json.loads(text)
    return jax.tree.map(jnp.asarray, spec, is_leaf=lambda node: isinstance(node, list))


def forecast(model, steps):
    return lax.fori_loop(0, steps, lambda _, p: p @ model["transition"], model["start"])


belief = forecast(load(TEXT), 2)
assert jnp.allclose(belief, jnp.array([0.25, 0.5, 0.25]))

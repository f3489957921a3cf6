import re

import jax
import jax.numpy as jnp
import jax.tree_util as jtu


def scale(path, weights):
    name = jtu.keystr(path)
    depth = int(re.search(r"hive_(\d+)", name).group(1))
    return weights * 0.5**depth


@jax.jit
def decay(params):
    return jtu.tree_map_with_path(scale, params)


scaled = decay({"hive_0": jnp.ones(2), "hive_2": jnp.ones(2)})
assert scaled["hive_2"].tolist() == [0.25, 0.25]

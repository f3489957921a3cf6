from pathlib import PurePosixPath

import jax
import jax.numpy as jnp

ROOT = PurePosixPath("snapshots")


def file_names(state, step):
    def name(path, leaf):
        return str(ROOT / str(step) / f"{path[0].key}_{leaf.size}.npy")

    return jax.tree_util.tree_map_with_path(name, state)


state = {"position": jnp.zeros(3), "mass": jnp.ones(1)}
names = file_names(state, 40)
assert names["position"] == "snapshots/40/position_3.npy"

import math
import jax.numpy as jnp
from jax import jit


def flatten_volumes(volumes):
    n_voxels = jnp.prod(jnp.array(volumes.shape[1:]))
    return jnp.reshape(volumes, (volumes.shape[0], n_voxels))


@jit
def gram(scans):
    rows = flatten_volumes(scans["bold"] - scans["baseline"])
    return rows @ rows.T / math.sqrt(rows.shape[1])


similarity = gram({"bold": jnp.full((3, 2, 2, 4), 2.0), "baseline": jnp.ones((2, 2, 4))})
assert similarity.shape == (3, 3)
assert jnp.allclose(similarity, 4.0)

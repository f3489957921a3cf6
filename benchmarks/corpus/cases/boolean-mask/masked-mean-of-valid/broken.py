import jax
import jax.numpy as jnp


def usable(depths):
    valid = depths > 0
    return depths[valid]


@jax.jit
def scale_error(depths, target):
    kept = usable(depths)
    mean = kept.sum() / len(kept)
    return mean / target


lidar = jnp.array([2.0, -1.0, 4.0, -1.0, 6.0])
ratio = scale_error(lidar, 8.0)
assert jnp.isclose(ratio, 0.5)

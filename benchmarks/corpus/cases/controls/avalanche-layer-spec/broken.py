import jax
import jax.numpy as jnp

SPEC = "0.5:2.0"


def night(depth, snowfall):
    settling, drift = SPEC.split(",")
    depth = depth * float(settling) + snowfall * float(drift)
    return depth, depth


final, depths = jax.lax.scan(night, jnp.float32(0.0), jnp.array([1.0, 2.0]))
assert depths.tolist() == [2.0, 5.0]

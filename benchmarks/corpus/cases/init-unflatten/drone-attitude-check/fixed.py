import jax
import jax.numpy as jnp


@jax.tree_util.register_pytree_node_class
class Attitude:
    def __init__(self, wxyz):
        if wxyz.ndim < 2 or wxyz.shape[-1] != 4:
            raise ValueError("expected one quaternion per drone")
        self.wxyz = wxyz

    def tree_flatten(self):
        return [self.wxyz], ()

    @classmethod
    def tree_unflatten(cls, meta, parts):
        attitude = object.__new__(cls)
        (attitude.wxyz,) = parts
        return attitude


def turn_angle(attitude, unit):
    w = attitude.wxyz[0] / jnp.linalg.norm(attitude.wxyz)
    return 2 * jnp.arccos(w) / unit


fleet = Attitude(jnp.array([[1.0, 0.0, 0.0, 1.0], [0.0, 2.0, 0.0, 0.0]]))
angles = jax.vmap(turn_angle, in_axes=(0, None))(fleet, jnp.pi / 180)

assert jnp.allclose(angles, jnp.array([90.0, 180.0]), atol=1e-3)

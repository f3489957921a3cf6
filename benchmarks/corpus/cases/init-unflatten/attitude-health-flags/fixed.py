import dataclasses
import functools

import jax
import jax.numpy as jnp
import jax.tree_util as jtu


@functools.partial(jtu.register_dataclass, data_fields=["quaternion"], meta_fields=[])
@dataclasses.dataclass
class Attitude:
    quaternion: jax.Array

    @classmethod
    def normalised(cls, quaternion):
        return cls(quaternion / jnp.linalg.norm(quaternion, axis=-1, keepdims=True))


def healthy(state):
    flags = jax.tree.map(lambda leaf: jnp.isfinite(leaf).all(), state)
    return all(jax.tree.leaves(flags))


def alignment(attitude, target):
    return jnp.abs(attitude.quaternion @ target)


fleet = Attitude.normalised(jnp.array([[2.0, 0.0, 0.0, 0.0], [3.0, 4.0, 0.0, 0.0]]))
scores = jax.vmap(alignment, in_axes=(0, None))(fleet, jnp.array([1.0, 0.0, 0.0, 0.0]))
ok = healthy({"fleet": fleet, "scores": scores})
assert ok
assert jnp.allclose(scores, jnp.array([1.0, 0.6]))

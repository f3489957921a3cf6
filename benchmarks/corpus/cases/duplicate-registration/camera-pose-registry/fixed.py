import dataclasses
import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Pose:
    shift: jax.Array


@dataclasses.dataclass
class Lens:
    focal: jax.Array


for cls in (Lens,):
    names = [field.name for field in dataclasses.fields(cls)]
    jax.tree_util.register_dataclass(cls, data_fields=names, meta_fields=[])


@jax.jit
def project(pose, lens, point):
    moved = point + pose.shift
    return lens.focal * moved[:2] / moved[2]


pixel = project(Pose(jnp.ones(3)), Lens(jnp.array(4.0)), jnp.array([0.0, 2.0, 1.0]))
assert pixel.tolist() == [2.0, 6.0]

import attrs
import jax
import jax.numpy as jnp
import numpy as np


@attrs.define
class Truss:
    joints: np.ndarray = attrs.field(converter=np.asarray)


def unflatten(_, children):
    return Truss(*children)


jax.tree_util.register_pytree_node(Truss, lambda t: ((t.joints,), None), unflatten)


@jax.jit
def steel(truss):
    return jnp.linalg.norm(jnp.diff(truss.joints, axis=0), axis=1).sum()


length = steel(Truss([[0.0, 0.0], [3.0, 4.0], [3.0, 0.0]]))
assert length == 9.0

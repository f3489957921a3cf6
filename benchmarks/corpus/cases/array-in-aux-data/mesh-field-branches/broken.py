import jax.numpy as jnp
import jax.tree_util as jtu
import numpy as np
from jax import lax


class Field:
    def __init__(self, values, volumes):
        self.values, self.volumes = values, volumes


jtu.register_pytree_node(
    Field,
    lambda f: ((f.values,), {"volumes": f.volumes}),
    lambda aux, children: Field(children[0], aux["volumes"]),
)


def on_mesh(values):
    return Field(values, np.diff([0.0, 1.0, 3.0, 6.0]))


def inflow(values, gate_open):
    return lax.cond(gate_open, lambda v: on_mesh(v + 1.0), on_mesh, values)


field = inflow(jnp.zeros(3), True)
assert jnp.dot(field.values, field.volumes) == 6.0

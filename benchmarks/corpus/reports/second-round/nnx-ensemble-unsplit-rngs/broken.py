import jax.numpy as jnp
from flax import nnx

MEMBERS = 4

@nnx.vmap(axis_size=MEMBERS)
def make_members(rngs):
    return nnx.Linear(3, 2, rngs=rngs)

ensemble = make_members(nnx.Rngs(7))
assert ensemble.kernel.shape == (4, 3, 2)
assert not jnp.allclose(ensemble.kernel[0], ensemble.kernel[1])

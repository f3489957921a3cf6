import jax.numpy as jnp
from flax import nnx


@nnx.split_rngs(splits=4)
@nnx.vmap(in_axes=0, axis_size=4)
def make_panel(rngs):
    return nnx.Linear(3, 1, rngs=rngs)


@nnx.vmap(in_axes=(0, None))
def forecast(member, readings):
    return member(readings)


panel = make_panel(nnx.Rngs(0))
votes = forecast(panel, jnp.ones(3))
assert votes.shape == (4, 1)
assert len({v[0] for v in votes.tolist()}) == 4

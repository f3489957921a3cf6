import jax
import jax.numpy as jnp
from flax import nnx

scale = nnx.Linear(2, 1, kernel_init=nnx.initializers.ones, rngs=nnx.Rngs(0))
graphdef, factory = nnx.split(scale)
calibrated = jax.tree.map(lambda w: w + 0.5, factory)

tuned = nnx.merge(graphdef, nnx.merge_state(factory, calibrated))
load = jnp.array([2.0, 4.0])
assert tuned(load).tolist() == [9.5]
assert scale(load).tolist() == [6.0]

import jax
import jax.numpy as jnp
import optax
from flax import nnx


class Yield(nnx.Module):
    def __init__(self, rngs):
        self.soil = nnx.Linear(2, 2, rngs=rngs)
        self.harvest = nnx.Linear(2, 1, rngs=rngs)


params = nnx.state(Yield(nnx.Rngs(0)), nnx.Param)
labels = nnx.State({"soil": "slow", "harvest": "fast"})
optimizer = optax.multi_transform({"slow": optax.sgd(0.01), "fast": optax.sgd(0.5)}, labels)
state = optimizer.init(params)
updates, state = optimizer.update(jax.tree.map(jnp.ones_like, params), state)
assert jnp.allclose(updates["soil"]["bias"][...], -0.01)
assert jnp.allclose(updates["harvest"]["bias"][...], -0.5)

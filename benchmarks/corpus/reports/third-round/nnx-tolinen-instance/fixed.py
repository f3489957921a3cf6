import jax
import jax.numpy as jnp
from flax import nnx

class Head(nnx.Module):
    def __init__(self, rngs):
        self.out = nnx.Linear(4, 2, rngs=rngs)

    def __call__(self, features):
        return self.out(features)

wrapped = nnx.bridge.ToLinen(Head)
features = jnp.ones((3, 4))
variables = wrapped.init(jax.random.key(0), features)
assert wrapped.apply(variables, features).shape == (3, 2)

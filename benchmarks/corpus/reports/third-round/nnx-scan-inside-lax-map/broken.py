import jax
import jax.numpy as jnp
from flax import nnx

class Stack(nnx.Module):
    def __init__(self, key):
        make = nnx.vmap(lambda k: nnx.Linear(3, 3, rngs=nnx.Rngs(k)))
        self.layers = make(jax.random.split(key, 2))

    def __call__(self, row):
        @nnx.scan(in_axes=(nnx.Carry, 0), out_axes=nnx.Carry)
        def through(row, layer):
            return layer(row)

        return through(row, self.layers)

stack = Stack(jax.random.key(0))
rows = jnp.ones((4, 3))
outputs = jax.lax.map(lambda row: stack(row), rows)
assert outputs.shape == (4, 3)

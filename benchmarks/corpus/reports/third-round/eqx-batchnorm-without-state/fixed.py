import equinox as eqx
import jax
import jax.numpy as jnp

class Block(eqx.Module):
    linear: eqx.nn.Linear
    norm: eqx.nn.BatchNorm

    def __init__(self, key):
        self.linear = eqx.nn.Linear(3, 4, key=key)
        self.norm = eqx.nn.BatchNorm(4, axis_name="rows", mode="batch")

    def __call__(self, row, state):
        hidden, state = self.norm(self.linear(row), state)
        return jax.nn.relu(hidden), state

block, state = eqx.nn.make_with_state(Block)(jax.random.key(0))
batched = jax.vmap(block, in_axes=(0, None), out_axes=(0, None), axis_name="rows")
outputs, state = batched(jnp.ones((6, 3)), state)
assert outputs.shape == (6, 4)

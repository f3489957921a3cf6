import jax.numpy as jnp
from flax import nnx


class Turnstile(nnx.Module):
    def __init__(self):
        self.visitors = nnx.Variable(jnp.array(0))

    def __call__(self, groups):
        self.visitors[...] += groups.sum()
        return self.visitors[...]


gate = Turnstile()
gate(jnp.array([2, 3]))
inside = nnx.jit(Turnstile.__call__)(gate, jnp.array([4, 1]))
assert int(inside) == 10
assert int(gate.visitors[...]) == 10

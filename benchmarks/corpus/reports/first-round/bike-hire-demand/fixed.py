import equinox as eqx
import jax
import jax.numpy as jnp

class Demand(eqx.Module):
    body: eqx.nn.Linear
    head: eqx.nn.Linear

    def __init__(self, key):
        first, second = jax.random.split(key)
        self.body = eqx.nn.Linear(3, 5, key=first)
        self.head = eqx.nn.Linear(5, 1, key=second)

    def __call__(self, day):
        return jax.nn.softplus(self.head(jnp.tanh(self.body(day))))


hires = Demand(jax.random.key(0))(jnp.ones(3))
assert hires.shape == (1,)
assert float(hires[0]) > 0.0

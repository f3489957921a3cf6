from typing import Callable

import equinox as eqx
import jax
import jax.numpy as jnp


class Unit(eqx.Module):
    weight: jax.Array
    activation: Callable = eqx.field(static=True)

    def __call__(self, x):
        return self.activation(self.weight @ x)


@jax.jit
def step(unit, x, y):
    grads = jax.grad(lambda u: (u(x) - y) ** 2)(unit)
    return jax.tree.map(lambda p, g: p - 0.25 * g, unit, grads)


unit = step(Unit(jnp.ones(2), jax.nn.relu), jnp.array([1.0, 2.0]), 1.0)
assert unit.weight.tolist() == [0.0, -1.0]

import equinox as eqx
import jax
import jax.numpy as jnp


class Shuffle(eqx.Module):
    scale: jax.Array
    order: jax.Array

    def __call__(self, x):
        return self.scale * x[self.order]


def loss(layer, x):
    return jnp.sum(layer(x) ** 2) / 2


layer = Shuffle(jnp.ones(2), jnp.array([1, 0]))
grads = jax.grad(loss)(layer, jnp.array([1.0, 2.0]))
layer = eqx.apply_updates(layer, jax.tree.map(lambda g: -0.125 * g, grads))
assert layer.scale.tolist() == [0.5, 0.875]
assert layer.order.tolist() == [1, 0]

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr


class Cover(eqx.Module):
    layers: list

    def __init__(self, key):
        first, second = jr.split(key)
        self.layers = [eqx.nn.Linear(2, 3, key=first), eqx.nn.Linear(3, 1, use_bias=False, key=second)]

    def __call__(self, x):
        return self.layers[1](jnp.tanh(self.layers[0](x)))[0]


def ridge(model):
    total = 0.0
    for layer in model.layers:
        total += jnp.square(layer.weight).sum()
        total += jnp.square(layer.bias).sum()
    return total


@eqx.filter_value_and_grad
def objective(model, x, y, strength):
    return jnp.mean((jax.vmap(model)(x) - y) ** 2) + strength * ridge(model)


model = jax.tree.map(lambda leaf: jnp.full_like(leaf, 0.5), Cover(jr.key(0)))
for _ in range(3):
    value, grads = objective(model, jnp.eye(2), jnp.array([0.2, 0.7]), strength=0.1)
    model = eqx.apply_updates(model, jax.tree.map(lambda g: -0.1 * g, grads))

assert jnp.allclose(value, 0.3291, atol=1e-3)

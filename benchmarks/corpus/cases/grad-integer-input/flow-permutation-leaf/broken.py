import equinox as eqx
import jax
import jax.numpy as jnp


class Shuffle(eqx.Module):
    log_scale: jax.Array
    order: jax.Array

    def __call__(self, x):
        return (x * jnp.exp(self.log_scale))[self.order]


def nll(layers, x):
    for layer in layers:
        x = layer(x)
    return 0.5 * jnp.sum(x**2) - sum(layer.log_scale.sum() for layer in layers)


flow = [Shuffle(jnp.zeros(3), jnp.array([2, 0, 1]))]
grads = jax.grad(nll)(flow, jnp.array([1.0, 2.0, 3.0]))
assert jnp.allclose(grads[0].log_scale, jnp.array([0.0, 3.0, 8.0]))

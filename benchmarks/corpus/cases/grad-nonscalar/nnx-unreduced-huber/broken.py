import jax.numpy as jnp
import optax
from flax import nnx


class Regressor(nnx.Module):
    def __init__(self, rngs):
        self.head = nnx.Linear(2, 1, kernel_init=nnx.initializers.ones, rngs=rngs)

    def __call__(self, x):
        return self.head(x).squeeze(-1)


def score(model, x, y):
    def objective(model):
        return optax.huber_loss(model(x), y)

    return nnx.value_and_grad(objective)(model)


loss, grads = score(Regressor(nnx.Rngs(0)), jnp.ones((5, 2)), jnp.zeros(5))
assert jnp.allclose(loss, 1.5)

import jax.numpy as jnp
from flax import nnx


class Taster(nnx.Module):
    def __init__(self):
        self.weights = nnx.Param(jnp.array([1.0, 0.5]))

    def __call__(self, chemistry):
        return chemistry @ self.weights.value


def loss(model, chemistry, ratings):
    return jnp.mean((model(chemistry) - ratings) ** 2)


panel = [((1.0, 2.0), 3.0), ((2.0, 2.0), 2.0)]
chemistry = jnp.array([row[0] for row in panel])
ratings = [row[1] for row in panel]
value, grads = nnx.value_and_grad(loss)(Taster(), chemistry, ratings)
assert value == 1.0

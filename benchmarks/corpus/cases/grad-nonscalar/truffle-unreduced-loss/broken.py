import jax
import jax.numpy as jnp
import optax
from flax import nnx


class Nose(nnx.Module):
    def __init__(self, rngs):
        self.linear = nnx.Linear(2, 1, kernel_init=nnx.initializers.zeros, rngs=rngs)

    def __call__(self, scent):
        return self.linear(scent)[:, 0]


def criterion(model, batch):
    return optax.sigmoid_binary_cross_entropy(model(batch["scent"]), batch["found"])


@nnx.jit
def train_step(model, batch):
    grads = nnx.grad(criterion)(model, batch)
    params = nnx.state(model, nnx.Param)
    nnx.update(model, jax.tree.map(lambda p, g: p - 0.5 * g, params, grads))


model = Nose(nnx.Rngs(0))
batch = {
    "scent": jnp.array([[1.0, 0.2], [0.1, 1.0], [0.9, 0.0]]),
    "found": jnp.array([1.0, 0.0, 1.0]),
}
for _ in range(4):
    train_step(model, batch)

assert jnp.allclose(model(batch["scent"]), jnp.array([0.6847, 0.0032, 0.69]), atol=1e-3)

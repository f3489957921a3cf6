import jax
import jax.numpy as jnp
import optax
from flax import nnx

CONFIG = {"rate": 0.5, "class_weights": [1.0, 4.0]}


class Classifier(nnx.Module):
    def __init__(self, *, rngs):
        self.out = nnx.Linear(2, 2, kernel_init=nnx.initializers.zeros, rngs=rngs)

    def __call__(self, traits):
        return self.out(traits)


def make_loss(class_weights):
    def loss(model, traits, poisonous):
        each = optax.softmax_cross_entropy_with_integer_labels(model(traits), poisonous)
        return jnp.mean(each * jnp.take(jnp.asarray(class_weights), poisonous))

    return loss


model = Classifier(rngs=nnx.Rngs(0))
loss = make_loss(CONFIG["class_weights"])
for _ in range(3):
    value, grads = nnx.value_and_grad(loss)(model, jnp.eye(2), jnp.array([0, 1]))
    params = nnx.state(model, nnx.Param)
    nnx.update(model, jax.tree.map(lambda p, g: p - CONFIG["rate"] * g, params, grads))

assert jnp.allclose(value, 0.6384, atol=1e-3)

from flax import nnx
import jax
import jax.numpy as jnp


class Tagger(nnx.Module):
    def __init__(self, rngs):
        self.head = nnx.Linear(2, 3, kernel_init=nnx.initializers.zeros, rngs=rngs)

    def __call__(self, x):
        return self.head(x)


@nnx.jit
def evaluate(model, x, labels):
    logits = model(x)
    n_classes = labels.max() + 1
    targets = 0.9 * jnp.eye(n_classes)[labels] + 0.1 / n_classes
    return -jnp.mean(jnp.sum(targets * jax.nn.log_softmax(logits), axis=-1))


loss = evaluate(Tagger(nnx.Rngs(0)), jnp.ones((2, 2)), jnp.array([0, 1]))
assert jnp.isclose(loss, jnp.log(3.0))

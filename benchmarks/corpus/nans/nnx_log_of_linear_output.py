"""The logarithm of a linear layer's output is taken, though it can be negative."""
# After https://huggingface.co/datasets/nvidia/Nemotron-CC-Math-v1
import jax
import jax.numpy as jnp
import optax
from flax import nnx

class Counter(nnx.Module):
    def __init__(self, rngs):
        self.rate = nnx.Linear(2, 1, rngs=rngs)

    def __call__(self, x):
        return self.rate(x)[:, 0]

def poisson_loss(model, x, counts):
    rate = model(x)
    log_rate = jnp.log(rate)  # culprit
    return jnp.mean(rate - counts * log_rate)

layout, state = nnx.split(Counter(nnx.Rngs(0)))

@jax.jit
def function(state, x, counts):
    model = nnx.merge(layout, state)
    trainer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)
    loss, grads = nnx.value_and_grad(poisson_loss)(model, x, counts)
    trainer.update(model, grads)
    return loss, nnx.state(model)

args = (state, jnp.array([[1.0, 2.0], [-1.0, -2.0]]), jnp.array([3.0, 1.0]))

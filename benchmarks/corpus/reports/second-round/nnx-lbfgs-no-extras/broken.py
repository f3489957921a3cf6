import jax.numpy as jnp
import optax
from flax import nnx

line = nnx.Linear(2, 1, rngs=nnx.Rngs(0))
trainer = nnx.Optimizer(line, optax.lbfgs(), wrt=nnx.Param)
points = jnp.array([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
layout = nnx.graphdef(line)

def misfit(module):
    return jnp.mean((module(points) - 2.0) ** 2)

def value_fn(state):
    return misfit(nnx.merge(layout, state))

before, grads = nnx.value_and_grad(misfit)(line)
trainer.update(line, grads)
assert misfit(line) < before

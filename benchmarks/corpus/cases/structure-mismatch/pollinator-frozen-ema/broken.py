import jax
import jax.numpy as jnp
import optax
from flax.core import freeze


def load_checkpoint():
    return freeze({"visits": {"kernel": jnp.array([0.5, 1.0]), "bias": jnp.array(0.0)}})


def loss(params, flowers, bees):
    layer = params["visits"]
    return jnp.mean((flowers @ layer["kernel"] + layer["bias"] - bees) ** 2)


@jax.jit
def step(params, average, flowers, bees):
    grads = jax.grad(loss)(params, flowers, bees)
    params = jax.tree.map(lambda p, g: p - 0.1 * g, params, grads)
    return params, optax.incremental_update(params, average, step_size=0.25)


def fine_tune(checkpoint, steps, **data):
    params = checkpoint.unfreeze()
    average = checkpoint
    for _ in range(steps):
        params, average = step(params, average, **data)
    return average


average = fine_tune(load_checkpoint(), 4, flowers=jnp.eye(2), bees=jnp.array([2.0, 3.0]))

assert jnp.allclose(average["visits"]["kernel"], jnp.array([0.6995, 1.2865]), atol=1e-3)

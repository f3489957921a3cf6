from dataclasses import dataclass

import jax
import jax.numpy as jnp
import optax


@jax.tree_util.register_dataclass
@dataclass
class Metrics:
    rmse: jax.Array
    worst: jax.Array


def loss(friction, slopes, speeds):
    error = 10.0 * (slopes - friction) - speeds
    mse = jnp.mean(error**2)
    return mse, Metrics(rmse=jnp.sqrt(mse), worst=jnp.abs(error).max())


def make_step(tx):
    def step(friction, state, **run):
        grads, metrics = jax.grad(loss, has_aux=True)(friction, **run)
        updates, state = tx.update(grads, state)
        return optax.apply_updates(friction, updates), state, metrics

    return jax.jit(step)


tx = optax.sgd(0.002)
friction = jnp.zeros(())
state, step = tx.init(friction), make_step(tx)
for _ in range(4):
    friction, state, metrics = step(friction, state, slopes=jnp.array([0.3, 0.5]), speeds=jnp.array([2.0, 4.2]))

assert jnp.allclose(friction, 0.0783, atol=1e-3)
assert jnp.allclose(metrics.worst, 0.2944, atol=1e-3)

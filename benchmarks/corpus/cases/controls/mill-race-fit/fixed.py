import jax
import jax.numpy as jnp


def loss(params, head, flow):
    residual = params["k"] * jnp.sqrt(head) - flow
    return jnp.mean(residual**2), residual


params = {"k": jnp.float32(1.0)}
head, flow = jnp.array([4.0]), jnp.array([6.0])
key = jax.random.key(0)
(value, residual), grads = jax.value_and_grad(loss, has_aux=True)(params, head, flow)
assert value == 16.0
assert grads["k"] == -16.0

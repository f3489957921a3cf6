import jax
import jax.numpy as jnp
import optax


def loss(params):
    return 3.0 * params["w"].sum() + 4.0 * params["b"].sum()


def clipped(grads, limit):
    norm = jnp.linalg.norm(grads)
    factor = jnp.minimum(1.0, limit / norm)
    return jax.tree.map(lambda g: -factor * g, grads)


params = {"w": jnp.ones(1), "b": jnp.ones(1)}
params = optax.apply_updates(params, clipped(jax.grad(loss)(params), 1.0))
assert jnp.allclose(params["w"], 0.4)
assert jnp.allclose(params["b"], 0.2)

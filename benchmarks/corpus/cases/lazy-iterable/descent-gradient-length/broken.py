import jax
import jax.numpy as jnp
from jax import lax


def cost(params):
    return jnp.sum((params["pitch"] - 1.0) ** 2) + params["yaw"] ** 2


def unfinished(params):
    squares = (jnp.vdot(g, g) for g in jax.tree.leaves(jax.grad(cost)(params)))
    return jnp.sum(squares) > 1e-6


def descend(params):
    return jax.tree.map(lambda p, g: p - 0.25 * g, params, jax.grad(cost)(params))


best = lax.while_loop(unfinished, descend, {"pitch": jnp.zeros(2), "yaw": jnp.array(3.0)})
assert jnp.allclose(best["pitch"], 1.0, atol=1e-2)

import jax
import jax.numpy as jnp
from optax import adamw, apply_updates

tx = adamw(0.1, weight_decay=0.5)


def value_error(critic, params, observation):
    action = params["w"] * observation
    return jnp.sum((critic["w"] * action) ** 2)


@jax.jit
def critic_step(params, critic, opt_state, observation):
    grads = jax.grad(value_error)(critic, params, observation)
    updates, opt_state = tx.update(grads, opt_state)
    return apply_updates(critic, updates), opt_state


params = {"w": jnp.array([1.0, 1.0])}
critic = {"w": jnp.array([4.0, 8.0])}
critic, _ = critic_step(params, critic, tx.init(critic), jnp.ones(2))
assert jnp.allclose(critic["w"], jnp.array([3.7, 7.5]), atol=1e-4)

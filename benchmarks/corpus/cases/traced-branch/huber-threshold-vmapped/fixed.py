import jax
import jax.numpy as jnp
import optax


def penalty(residual, delta):
    return jnp.where(abs(residual) <= delta, 0.5 * residual**2, delta * (abs(residual) - 0.5 * delta))


def loss(centre, readings, delta):
    return jax.vmap(penalty, (0, None))(readings - centre, delta).sum()


@jax.jit
def step(centre, state, readings, delta):
    updates, state = sgd.update(jax.grad(loss)(centre, readings, delta), state)
    return optax.apply_updates(centre, updates), state


sgd = optax.sgd(0.1)
centre = jnp.array(0.0)
centre, _ = step(centre, sgd.init(centre), jnp.array([0.5, 10.0]), 1.0)
assert jnp.isclose(centre, 0.15)

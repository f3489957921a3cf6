import jax
import jax.numpy as jnp


def schedule(tablets):
    doses = jnp.array([1.0, 2.0, 4.0])
    return tablets * doses


def response(doses, half_max):
    log_ratio = jnp.log(doses) - jnp.log(half_max)
    return jax.nn.sigmoid(log_ratio)


doses = schedule(tablets=2)
effect = response(doses, half_max=4.0)
assert effect.shape == (3,)
assert jnp.allclose(effect, jnp.array([1 / 3, 1 / 2, 2 / 3]))

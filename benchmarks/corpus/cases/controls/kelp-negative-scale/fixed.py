import jax
import jax.numpy as jnp
import optax

schedule = optax.piecewise_constant_schedule(1.0, {2: 0.5})


def day(length, step):
    return length + schedule(step), length


length, _ = jax.lax.scan(day, jnp.float32(0.0), jnp.array([0, 1, 5, 6]))
assert length == 3.0

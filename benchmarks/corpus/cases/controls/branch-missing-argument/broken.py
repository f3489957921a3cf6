import jax
import jax.numpy as jnp


def drag(speed, coefficient):
    return coefficient * speed**2


def turbulent(speed):
    return drag(speed)


def laminar(speed):
    return 0.25 * speed


def resistance(speed):
    return jax.lax.cond(speed > 2.0, turbulent, laminar, speed)


forces = jax.vmap(resistance)(jnp.array([1.0, 4.0]))
assert forces.tolist() == [0.25, 8.0]

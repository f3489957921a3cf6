import jax
import jax.numpy as jnp


def transmitted(opacity):
    def visible(state):
        return state[0] > 0.2

    def layer(state):
        light, total = state
        return light * (1 - opacity), total + light

    return jax.lax.while_loop(visible, layer, (1.0, 0.0))[1]


def calibrate(opacity, target, rate=0.1):
    slope = jax.grad(lambda o: (transmitted(o) - target) ** 2)(opacity)
    return opacity - rate * slope


opacity = calibrate(0.5, target=1.5)
assert jnp.isclose(opacity, 0.6)

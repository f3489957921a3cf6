import jax
import jax.numpy as jnp


def make_spike(sharpness):
    @jax.custom_vjp
    def fire(voltage):
        return (voltage > 0).astype(voltage.dtype)

    def fire_fwd(voltage):
        return fire(voltage)

    def fire_bwd(voltage, g):
        return (g / (1 + sharpness * jnp.abs(voltage)) ** 2,)

    fire.defvjp(fire_fwd, fire_bwd)
    return fire


spike = make_spike(sharpness=1.0)
count, pullback = jax.vjp(lambda current: spike(current - 1.0).sum(), jnp.array([0.0, 1.0, 4.0]))
(slope,) = pullback(1.0)
assert jnp.allclose(slope, jnp.array([0.25, 1.0, 0.0625]))

import jax
import jax.numpy as jnp


def biomass(rate, seasons):
    def grow(_, stock):
        return stock * (1 + rate)

    return jax.lax.fori_loop(0, seasons, grow, 1.0)


def shortfall(rate, target, seasons):
    return target - biomass(rate, seasons)


gradient = jax.jit(jax.grad(shortfall), static_argnames="seasons")
slope = gradient(1.0, 10.0, seasons=3)
assert jnp.allclose(slope, -12.0)

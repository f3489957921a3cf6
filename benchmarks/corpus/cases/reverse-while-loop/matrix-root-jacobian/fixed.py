import jax
from jax import lax, numpy as jnp


def heron(area):
    def unsettled(side):
        return jnp.abs(side * side - area) > 1e-5

    return lax.while_loop(unsettled, lambda side: 0.5 * (side + area / side), area)


def deviations(variances):
    return jax.vmap(heron)(variances)


def propagate(variances):
    return jnp.diag(jax.jacfwd(deviations)(variances))


gains = propagate(jnp.array([4.0, 16.0]))
assert jnp.allclose(gains, jnp.array([0.25, 0.125]), atol=1e-3)

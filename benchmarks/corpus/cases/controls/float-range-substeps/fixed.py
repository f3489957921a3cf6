import jax
import jax.numpy as jnp

MINUTES, SUBSTEP = 60, 20


def cool(excess, keep):
    for _ in range(MINUTES // SUBSTEP):
        excess = keep * excess
    return excess


@jax.jit
def sensitivity(keep):
    return jax.grad(cool, argnums=1)(8.0, keep)


slope = sensitivity(jnp.array(0.5))
assert slope == 6.0

import jax
import jax.numpy as jnp
import numpy as np

WIDTH, PITCH = 1.0, 0.25


def slack(tension):
    grid = np.linspace(0.0, WIDTH, WIDTH / PITCH + 1)
    return jnp.sum(grid / tension)


slope = jax.jit(jax.grad(slack))(2.0)
assert jnp.isclose(slope, -0.625)

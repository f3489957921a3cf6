from jax import grad, jit, lax
import jax.numpy as jnp


def surprise(p):
    if p > 0:
        return -p * jnp.log(p)
    return 0.0


def diversity(abundance):
    return sum(surprise(p) for p in abundance)


sensitivity = jit(grad(diversity))
slopes = sensitivity(jnp.array([0.5, 0.5, 0.0]))
assert jnp.allclose(slopes[:2], jnp.log(2.0) - 1)
assert slopes[2] == 0

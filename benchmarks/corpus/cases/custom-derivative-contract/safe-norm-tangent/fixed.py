import jax.numpy as jnp
from jax import custom_jvp, grad, vmap


@custom_jvp
def safe_norm(v):
    return jnp.sqrt(jnp.sum(v * v))


@safe_norm.defjvp
def safe_norm_jvp(primals, tangents):
    (v,), (dv,) = primals, tangents
    length = safe_norm(v)
    unit = v / jnp.where(length > 0, length, 1.0)
    return length, jnp.sum(unit * dv)


def cable_length(points):
    return vmap(safe_norm)(jnp.diff(points, axis=0)).sum()


pull = grad(cable_length)(jnp.array([[0.0, 0.0], [0.0, 0.0], [3.0, 4.0]]))
assert jnp.allclose(pull, jnp.array([[0.0, 0.0], [-0.6, -0.8], [0.6, 0.8]]))

import jax
import jax.numpy as jnp


@jax.custom_vjp
def snap(opening):
    return jnp.round(opening * 4) / 4


def snap_forward(opening):
    return snap(opening), opening <= 1.0


def snap_backward(in_range, cotangent):
    return (jnp.where(in_range, cotangent, 0.0),)


snap.defvjp(snap_forward, snap_backward)


def flow_error(opening, demand):
    return jnp.sum((snap(opening) - demand) ** 2)


slope = jax.grad(flow_error)(jnp.array([0.3, 0.7, 1.4]), jnp.full(3, 0.5))

assert jnp.allclose(slope, jnp.array([-0.5, 0.5, 0.0]))

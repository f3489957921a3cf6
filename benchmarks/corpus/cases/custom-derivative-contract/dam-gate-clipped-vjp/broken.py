import jax
import jax.numpy as jnp
from jax import custom_vjp


@custom_vjp
def limit_gradient(flow, bound):
    return flow


def limit_fwd(flow, bound):
    return flow, bound


def limit_bwd(bound, cotangent):
    return (jnp.clip(cotangent, -bound, bound),)


limit_gradient.defvjp(limit_fwd, limit_bwd)


class Spillway:
    def __init__(self, head):
        self.head = head

    def shortfall(self, gates, demand):
        flow = limit_gradient(gates * jnp.sqrt(self.head), 1.0)
        return jnp.sum((flow - demand) ** 2)


spillway = Spillway(head=jnp.array([4.0, 9.0]))
gates = jnp.full(2, 0.5)
for _ in range(3):
    gates -= 0.02 * jax.grad(spillway.shortfall)(gates, demand=jnp.array([5.0, 1.7]))

assert jnp.allclose(gates, jnp.array([0.62, 0.5492]), atol=1e-3)

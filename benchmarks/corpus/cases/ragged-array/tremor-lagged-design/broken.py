import jax
import jax.numpy as jnp


def design(trace, order):
    columns = [trace[lag:-1] for lag in range(order)]
    return jnp.array(columns).T


def make_loss(trace):
    def loss(coefficients):
        order = len(coefficients)
        return jnp.sum((design(trace, order) @ coefficients - trace[order:]) ** 2)

    return loss


trace = jnp.array([1.0, 1.0, 2.0, 3.0, 5.0, 8.0])
slope = jax.grad(make_loss(trace))(jnp.ones(2))
assert jnp.allclose(slope, 0.0)

import jax
import jax.numpy as jnp


def deflection_loss(compliance, loads, measured):
    residual = compliance * loads - measured
    worst = jnp.abs(residual).max()
    return jnp.sum(residual**2), residual, worst


loads = jnp.array([1.0, 2.0, 3.0])
measured = jnp.array([2.0, 4.0, 6.0])
slope_of = jax.grad(deflection_loss, has_aux=True)
slope, (residual, worst) = slope_of(1.0, loads, measured)

assert float(slope) == -28.0
assert residual.tolist() == [-1.0, -2.0, -3.0] and float(worst) == 3.0

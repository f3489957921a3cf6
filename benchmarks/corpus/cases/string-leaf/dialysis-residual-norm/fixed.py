import jax.numpy as jnp
from jax import checkpoint, grad


def misfit(clearance, observed, reduction):
    errors = (clearance * jnp.arange(3.0) - observed) ** 2
    return errors.mean() if reduction == "mean" else errors.sum()


def objective(clearance, visits):
    cheap = checkpoint(misfit, static_argnums=2)
    return sum(cheap(clearance, observed, "sum") for observed in visits)


visits = [jnp.array([0.0, 1.0, 2.0]), jnp.array([0.0, 2.0, 4.0])]
slope = grad(objective)(1.0, visits)
assert slope == -10.0

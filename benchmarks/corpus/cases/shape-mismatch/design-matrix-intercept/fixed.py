import jax.numpy as xp
from jax import jit


def with_intercept(covariates):
    intercept = xp.ones((len(covariates), 1))
    return xp.concatenate([intercept, covariates], axis=-1)


@jit
def least_squares(study):
    design = with_intercept(study["covariates"])
    return xp.linalg.solve(design.T @ design, design.T @ study["outcome"])


covariates = xp.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
beta = least_squares({"covariates": covariates, "outcome": xp.array([1.0, 3.0, 4.0, 6.0])})
assert xp.allclose(beta, xp.array([1.0, 2.0, 3.0]), atol=1e-4)

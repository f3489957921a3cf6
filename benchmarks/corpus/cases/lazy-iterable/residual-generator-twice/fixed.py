import jax.numpy as jnp


def predict(slope, x):
    return slope * x


def report(slope, points):
    residuals = jnp.array([y - predict(slope, x) for x, y in points])
    bias = jnp.mean(residuals)
    worst = max((abs(r) for r in residuals), default=0.0)
    return {"bias": bias, "worst": worst}


calibration = [(1.0, 2.5), (2.0, 3.0), (3.0, 8.0)]
summary = report(2.0, calibration)
assert jnp.isclose(summary["bias"], 0.5)
assert jnp.isclose(summary["worst"], 2.0)

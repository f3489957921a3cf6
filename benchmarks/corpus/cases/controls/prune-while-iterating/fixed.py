import jax
import jax.numpy as jnp


def public_metrics(metrics):
    for name in list(metrics):
        if name.startswith("_"):
            del metrics[name]
    return metrics


@jax.jit
def evaluate(prediction, target):
    error = prediction - target
    return public_metrics({"_error": error, "mae": jnp.abs(error).mean(), "bias": error.mean()})


metrics = evaluate(jnp.array([1.0, 5.0]), jnp.array([2.0, 2.0]))
assert sorted(metrics) == ["bias", "mae"]
assert metrics["mae"] == 2.0

from functools import partial
import jax
import jax.numpy as jnp


@partial(jax.value_and_grad, has_aux=True)
def negative_elbo(posterior, data, beta=1.0):
    mean, log_var = posterior
    misfit = 0.5 * jnp.sum((data - mean) ** 2 + jnp.exp(log_var))
    kl = 0.5 * (mean**2 + jnp.exp(log_var) - 1 - log_var)
    return misfit + beta * kl, misfit, kl


def report(posterior, data):
    (loss, (misfit, kl)), grads = negative_elbo(posterior, data, beta=2.0)
    return {"loss": loss, "misfit": misfit, "kl": kl, "grads": grads}


row = report((1.0, 0.0), jnp.array([1.0, 3.0]))
assert row["loss"] == 4.0
assert row["kl"] == 0.5

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer.util import log_density


def model(dose, response=None):
    log_slope = numpyro.sample("log_slope", dist.Normal(0.0, 1.0))
    mean = np.exp(log_slope) * dose
    numpyro.sample("response", dist.Normal(mean, 1.0), obs=response)


dose = np.array([1.0, 2.0])


def joint(latents):
    return log_density(model, (dose,), {"response": 2 * dose}, latents)[0]


force = jax.grad(joint)({"log_slope": 0.0})
assert jnp.allclose(force["log_slope"], 5.0)

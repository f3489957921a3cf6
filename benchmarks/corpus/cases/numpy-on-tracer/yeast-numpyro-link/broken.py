import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer.util import log_density


def expected_colonies(log_rate, volumes):
    return np.exp(log_rate) * volumes


def plates(volumes, counts):
    log_rate = numpyro.sample("log_rate", dist.Normal(0.0, 2.0))
    with numpyro.plate("dish", len(volumes)):
        numpyro.sample("count", dist.Poisson(expected_colonies(log_rate, volumes)), obs=counts)


def find_mode(model, steps, **data):
    def log_joint(latents):
        return log_density(model, (), data, latents)[0]

    latents = {"log_rate": 1.0}
    for _ in range(steps):
        slopes = jax.grad(log_joint)(latents)
        latents = jax.tree.map(lambda v, g: v + 0.04 * g, latents, slopes)
    return latents


mode = find_mode(plates, steps=5, volumes=np.array([1.0, 2.0]), counts=jnp.array([5, 11]))

assert np.allclose(mode["log_rate"], 1.6384, atol=1e-3)

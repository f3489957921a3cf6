import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from numpyro.infer.util import log_density
from scipy.stats import norm


def assay(observed, censored, limit):
    mean = numpyro.sample("mean", dist.Normal(0.0, 1.0))
    numpyro.sample("observed", dist.Normal(mean, 1.0), obs=observed)
    below = norm(mean, 1.0).logcdf(limit)
    numpyro.factor("censored", censored * below)


def joint(mean):
    return log_density(assay, (jnp.array([1.0]), 2, 0.0), {}, {"mean": mean})[0]


slope = jax.grad(joint)(0.0)
assert jnp.isclose(slope, 1 - 2 * 0.797885, atol=1e-4)

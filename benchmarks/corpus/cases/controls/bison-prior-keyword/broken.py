import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from numpyro.infer.util import log_density


def model(weights):
    mean = numpyro.sample("mean", dist.Normal(0.0, sigma=1.0))
    with numpyro.plate("herd", weights.shape[0]):
        numpyro.sample("weight", dist.Normal(mean, 1.0), obs=weights)


def score(mean):
    return log_density(model, (jnp.array([1.0, 2.0]),), {}, {"mean": mean})[0]


assert jnp.isclose(jax.grad(score)(0.0), 3.0)

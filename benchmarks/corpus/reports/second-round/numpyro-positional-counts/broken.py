import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS

def scale_model(weights):
    mass = numpyro.sample("mass", dist.Normal(0.0, 5.0))
    numpyro.sample("weights", dist.Normal(mass, 1.0), obs=weights)

chain = MCMC(NUTS(scale_model), 10, 20, progress_bar=False)
chain.run(jax.random.key(0), jnp.array([2.0, 2.5]))
assert chain.get_samples()["mass"].shape == (20,)

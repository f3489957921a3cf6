import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

def clicks(rates, visits):
    return numpyro.sample("clicked", dist.Bernoulli(rates), sample_shape=visits)

rates = jnp.array([0.1, 0.5, 0.9])
simulate = numpyro.handlers.seed(clicks, rng_seed=0)
table = simulate(rates, 8)
assert table.shape == (8, 3)

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from numpyro.infer import Predictive


def commute():
    usual = numpyro.sample("usual", dist.Normal(30.0, 10.0))
    numpyro.sample("today", dist.Normal(usual, 0.1))


def approximation():
    numpyro.sample("usual", dist.Normal(42.0, 0.1))


draws = Predictive(approximation, num_samples=5)(jax.random.key(0))
predict = Predictive(commute, posterior_samples=draws)
minutes = predict(jax.random.key(1))["today"]
assert minutes.shape == (5,)
assert jnp.allclose(minutes, 42.0, atol=1.0)

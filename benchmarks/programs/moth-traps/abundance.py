"""Moths per light trap per night.

    count ~ Poisson(hours * exp(X beta + site_effect[site]))

with the site effects partially pooled.
"""
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from numpyro.distributions import constraints


def expected_catch(beta, site_effect, X, site, hours):
    log_rate = jnp.dot(X, beta) + site_effect[site]
    return hours * jnp.exp(log_rate)


def model(X, site, hours, n_sites, count=None):
    n_obs, n_coef = X.shape
    beta = numpyro.sample("beta", dist.Normal(jnp.zeros(n_coef), 1.0).to_event(1))
    tau = numpyro.sample("tau", dist.HalfNormal(0.5))
    with numpyro.plate("sites", n_sites):
        site_effect = numpyro.sample("site_effect", dist.Normal(0.0, tau))
    rate = numpyro.deterministic("rate", expected_catch(beta, site_effect, X, site, hours))
    with numpyro.plate("nights", n_obs):
        numpyro.sample("count", dist.Poisson(rate), obs=count)


def guide(X, site, hours, n_sites, count=None):
    n_coef = X.shape[1]
    beta_loc = numpyro.param("beta_loc", jnp.zeros(n_coef))
    beta_scale = numpyro.param("beta_scale", jnp.full(n_coef, 0.1), constraint=constraints.positive)
    numpyro.sample("beta", dist.Normal(beta_loc, beta_scale).to_event(1))

    # six sites say little about tau, so a point estimate will do
    tau_map = numpyro.param("tau_map", jnp.float32(0.4), constraint=constraints.positive)
    numpyro.sample("tau", dist.Delta(tau_map))

    site_loc = numpyro.param("site_loc", jnp.zeros(n_sites))
    with numpyro.plate("sites", n_sites):
        numpyro.sample("site_effect", dist.Normal(site_loc, 0.1))

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

def survey(incomes):
    level = numpyro.param("level", 1.0)
    with numpyro.plate("households", len(incomes), subsample_size=4) as chosen:
        numpyro.sample("income", dist.Normal(level, 1.0), obs=incomes[chosen])

traced = numpyro.handlers.trace(survey)
sites = traced.get_trace(jnp.arange(10.0))
assert sites["income"]["value"].shape == (4,)

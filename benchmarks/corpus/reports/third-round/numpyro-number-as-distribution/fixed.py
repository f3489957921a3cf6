import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

def gauge(readings):
    noise = numpyro.sample("noise", dist.HalfNormal(0.5))
    numpyro.sample("readings", dist.Normal(0.0, noise), obs=readings)

seeded = numpyro.handlers.seed(gauge, 0)
sites = numpyro.handlers.trace(seeded).get_trace(jnp.array([0.1, -0.2]))
assert sites["noise"]["type"] == "sample" and sites["noise"]["value"] > 0

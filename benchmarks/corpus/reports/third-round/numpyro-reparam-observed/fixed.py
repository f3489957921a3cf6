import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from numpyro.infer.reparam import CircularReparam

def compass(bearings):
    heading = numpyro.sample("heading", dist.VonMises(0.0, 1.0))
    numpyro.sample("bearings", dist.VonMises(heading, 5.0), obs=bearings)

wrapping = {"heading": CircularReparam()}
model = numpyro.handlers.reparam(compass, config=wrapping)
model = numpyro.handlers.substitute(model, {"heading_unwrapped": 0.2})
sites = numpyro.handlers.trace(numpyro.handlers.seed(model, 0)).get_trace(jnp.array([0.1, 0.3]))
assert sites["bearings"]["is_observed"]

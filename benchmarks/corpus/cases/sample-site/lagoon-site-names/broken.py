import jax
import numpyro
import numpyro.distributions as dist
from numpyro import handlers


def model():
    inflow = numpyro.sample("inflow", dist.Normal(0.0, 1.0))
    numpyro.sample("inflow", dist.Normal(inflow, 1.0))


trace = handlers.trace(handlers.seed(model, jax.random.key(0))).get_trace()
assert list(trace) == ["inflow", "depth"]

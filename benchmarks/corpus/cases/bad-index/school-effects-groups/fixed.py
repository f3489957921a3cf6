import jax.numpy as jnp
import numpyro
from numpyro import distributions as dist
from numpyro import handlers


def model(school, marks):
    with numpyro.plate("schools", 2):
        effect = numpyro.sample("effect", dist.Normal(0.0, 5.0))
    expected = numpyro.deterministic("expected", effect[school])
    numpyro.sample("marks", dist.Normal(expected, 1.0), obs=marks)


table = jnp.array([[0, 1.5], [1, -0.5], [1, 0.2]])
pinned = handlers.substitute(model, data={"effect": jnp.array([2.0, -1.0])})
sites = handlers.trace(pinned).get_trace(school=table[:, 0].astype(int), marks=table[:, 1])
assert sites["expected"]["value"].tolist() == [2.0, -1.0, -1.0]

import numpyro
import numpyro.distributions as dist


def footfall(days):
    busyness = numpyro.sample("busyness", dist.Uniform(40.0, 60.0))
    with numpyro.plate("days", days):
        return numpyro.sample("customers", dist.Normal(busyness, 1.0))


week = numpyro.handlers.seed(footfall, 0)(7)
assert week.shape == (7,)
assert 30.0 < float(week.mean()) < 70.0

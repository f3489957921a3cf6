import math
import numpyro
import numpyro.distributions as dist
from numpyro.handlers import seed, trace


def model(total_variance, noise_variance):
    signal_scale = math.sqrt(noise_variance - total_variance)
    signal = numpyro.sample("signal", dist.Normal(0.0, signal_scale))
    numpyro.sample("reading", dist.Normal(signal, math.sqrt(noise_variance)))


def prior_sites(**variances):
    return trace(seed(model, rng_seed=0)).get_trace(**variances)


sites = prior_sites(total_variance=5.0, noise_variance=1.0)
assert sites["signal"]["fn"].scale == 2.0

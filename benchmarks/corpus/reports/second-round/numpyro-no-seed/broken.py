import numpyro
import numpyro.distributions as dist

def queue(rate):
    wait = numpyro.sample("wait", dist.Exponential(rate))
    return wait + 1.0

# Look at one draw from the prior before fitting.
total = queue(2.0)
assert total.shape == ()
assert total > 1.0

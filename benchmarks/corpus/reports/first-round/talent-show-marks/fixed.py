import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from numpyro.infer import SVI, Trace_ELBO
from numpyro.infer.autoguide import AutoDelta


def contest(marks):
    with numpyro.plate("singers", 3, dim=-2):
        talent = numpyro.sample("talent", dist.Normal(5.0, 2.0))
    with numpyro.plate("singers", 3, dim=-2), numpyro.plate("judges", 2, dim=-1):
        impression = numpyro.sample("impression", dist.Normal(talent.reshape(3, 1), 1.0))
        numpyro.sample("marks", dist.Normal(impression, 1.0), obs=marks)


marks = jnp.array([[7.0, 8.0], [4.0, 5.0], [6.0, 6.0]])
guide = AutoDelta(contest, init_loc_fn=numpyro.infer.init_to_mean)
svi = SVI(contest, guide, numpyro.optim.SGD(0.1), Trace_ELBO())
start = jax.jit(lambda key: svi.get_params(svi.init(key, marks)))(jax.random.key(0))
talent = start["talent_auto_loc"]
assert talent.ravel().tolist() == [5.0, 5.0, 5.0]

import jax
import jax.numpy as jnp
import numpyro
from jax import random
from numpyro.infer import SVI, Trace_ELBO

from abundance import expected_catch, guide, model
from survey import COVARIATES, N_SITES, design, field_season

jax.config.update("jax_disable_most_optimizations", True)


def fit(rng_key, data, num_steps=3):
    svi = SVI(model, guide, numpyro.optim.Adam(0.1), Trace_ELBO(), n_sites=N_SITES)
    state = jax.jit(svi.init)(rng_key, **data)
    update = jax.jit(svi.update)
    for i in range(num_steps):
        state, loss = update(state, **data)
        print("iter {}  -elbo {:.2f}".format(i, loss))
    return svi.get_params(state)


@jax.jit
def residual_check(params, data):
    rate = expected_catch(
        params["beta_loc"], params["site_loc"], data["X"], data["site"], data["hours"]
    )
    z = (data["count"] - rate) / jnp.sqrt(rate)
    membership = jax.nn.one_hot(data["site"], N_SITES)
    site_bias = z @ membership / membership.sum(axis=0)
    return jnp.mean(z**2), site_bias


def main():
    nights = field_season(n_nights=23, seed=14)
    data = design(nights)
    params = fit(random.PRNGKey(2), data)

    for name, loc, scale in zip(COVARIATES, params["beta_loc"].tolist(), params["beta_scale"].tolist()):
        print("{:>10s} {:6.3f} +/- {:.3f}".format(name, loc, scale))

    dispersion, site_bias = residual_check(params, data)
    print("dispersion {:.3f}".format(dispersion))
    print("site bias", [round(b, 2) for b in site_bias.tolist()])


if __name__ == "__main__":
    main()

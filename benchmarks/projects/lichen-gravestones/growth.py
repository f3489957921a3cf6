"""Log-normal thallus diameters with a non-centred growth rate for each churchyard."""
import distrax
import jax.numpy as jnp


def initial_position(config):
    return {
        "log_rate": jnp.asarray(config.prior.rate_loc),
        "log_spread": jnp.asarray(-1.5),
        "yard_z": jnp.zeros(config.survey.num_yards),
        "effects": jnp.zeros(len(config.survey.covariates)),
        "log_noise": jnp.asarray(-1.7),
    }


def yard_rates(params):
    return params["log_rate"] + jnp.exp(params["log_spread"]) * params["yard_z"]


def log_diameter(params, yard, age, exposure):
    """The distribution of the log diameter of the largest thallus."""
    rate = yard_rates(params)[yard] + jnp.dot(exposure, params["effects"])
    return distrax.Normal(rate + jnp.log(age), jnp.exp(params["log_noise"]))


def stone_loglik(params, stones):
    dist = log_diameter(params, stones.yard, stones.age, stones.exposure)
    return dist.log_prob(jnp.log(stones.diameter))


def log_prior(params, prior):
    effects = distrax.MultivariateNormalDiag(scale_diag=jnp.asarray(prior.effect_scale))
    lp = distrax.Normal(prior.rate_loc, prior.rate_scale).log_prob(params["log_rate"])
    lp += distrax.Normal(-1.5, 0.5).log_prob(params["log_spread"])
    lp += distrax.Normal(0.0, 1.0).log_prob(params["yard_z"]).sum()
    lp += effects.log_prob(params["effects"])
    lp += distrax.Normal(-1.7, 0.5).log_prob(params["log_noise"])
    return lp


def make_logdensity(stones, prior):
    def logdensity(params):
        return log_prior(params, prior) + stone_loglik(params, stones).sum()

    return logdensity

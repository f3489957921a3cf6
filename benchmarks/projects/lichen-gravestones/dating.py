"""What we do with the posterior: score the model, and date a surface."""
import jax
import jax.numpy as jnp
from jax.scipy.special import logsumexp

from growth import log_diameter, stone_loglik


@jax.jit
def pointwise_waic(samples, stones):
    loglik = jax.vmap(stone_loglik, in_axes=(0, None))(samples, stones)
    lppd = logsumexp(loglik, axis=0) - jnp.log(loglik.shape[0])
    return -2 * (lppd - loglik.var(axis=0))


def date_wall(samples, wall):
    """Posterior mean age of the wall, under a flat prior on a grid."""

    @jax.jit
    def mean_age(samples, diameter):
        ages = jnp.linspace(*wall.age_range, wall.grid_size)

        def age_loglik(params):
            dist = log_diameter(params, wall.yard, ages, jnp.asarray(wall.exposure))
            return dist.log_prob(jnp.log(diameter))

        evidence = logsumexp(jax.vmap(age_loglik)(samples), axis=0)
        weights = jax.nn.softmax(evidence)
        return weights @ ages

    return mean_age(samples, wall.diameter)

"""Bootstrap particle filter with adaptive systematic resampling."""
from dataclasses import dataclass, replace
from functools import partial

import jax
import jax.numpy as jnp

from drift import Berg, advance, calve
from radar import log_likelihood
from scenario import RUN


@jax.tree_util.register_dataclass
@dataclass
class Cloud:
    bergs: Berg
    log_w: jax.Array
    evidence: jax.Array


def start(key, n):
    bergs = jax.vmap(calve)(jax.random.split(key, n))
    return Cloud(bergs=bergs, log_w=jnp.full(n, -jnp.log(n)), evidence=jnp.zeros(()))


def resample(cloud, key):
    n = cloud.log_w.shape[0]
    comb = (jnp.arange(n) + jax.random.uniform(key)) / n
    parents = jnp.searchsorted(jnp.cumsum(jnp.exp(cloud.log_w)), comb)
    bergs = jax.tree.map(lambda x: x[parents], cloud.bergs)
    return replace(cloud, bergs=bergs, log_w=jnp.full(n, -jnp.log(n)))


def assimilate(cloud, inputs):
    wind, echo, key = inputs
    k_move, k_pick = jax.random.split(key)
    n = cloud.log_w.shape[0]
    bergs = jax.vmap(advance, in_axes=(0, None, 0))(cloud.bergs, wind, jax.random.split(k_move, n))
    log_w = cloud.log_w + jax.vmap(log_likelihood, in_axes=(0, None))(bergs, echo)
    gain = jax.nn.logsumexp(log_w)
    cloud = replace(cloud, bergs=bergs, log_w=log_w - gain, evidence=cloud.evidence + gain)
    w = jnp.exp(cloud.log_w)
    ess = 1.0 / jnp.sum(w**2)
    estimate = w @ bergs.pos
    cloud = jax.lax.cond(ess < RUN.min_ess * n, resample, lambda c, _: c, cloud, k_pick)
    return cloud, (estimate, ess)


@partial(jax.jit, static_argnames=("n",))
def run_filter(key, wind, echoes, n):
    k_start, k_steps = jax.random.split(key)
    keys = jax.random.split(k_steps, RUN.hours)
    return jax.lax.scan(assimilate, start(k_start, n), (wind, echoes, keys))

"""A single well-mixed chamber, fed by groundwater and heated by steam from below."""
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp


class Water(NamedTuple):
    level: jax.Array
    temp: jax.Array


class Plumbing(eqx.Module):
    log_inflow: jax.Array
    log_heating: jax.Array
    log_loss: jax.Array

    @classmethod
    def from_rates(cls, inflow, heating, loss):
        return cls(jnp.log(inflow), jnp.log(heating), jnp.log(loss))


def after_eruption(leftover, site):
    return Water(level=leftover, temp=jnp.asarray(site.temp_after_eruption))


def recharge(t, water, args):
    plumbing, site = args
    inflow = jnp.exp(plumbing.log_inflow) * (1.0 - water.level)
    mixing = inflow / water.level * (site.groundwater_temp - water.temp)
    heating = jnp.exp(plumbing.log_heating) * (site.steam_temp - water.temp)
    cooling = jnp.exp(plumbing.log_loss) * (water.temp - site.surface_temp)
    return Water(level=inflow, temp=0.2 * mixing + heating - cooling)


@eqx.filter_jit
def minutes_to_boil(plumbing, site):
    """Closed form for a full chamber, where the temperature relaxes exponentially."""
    gain, loss = jnp.exp(plumbing.log_heating), jnp.exp(plumbing.log_loss)
    limit = (gain * site.steam_temp + loss * site.surface_temp) / (gain + loss)
    gap = (limit - site.temp_after_eruption) / (limit - site.boiling_temp)
    return jnp.log(gap) / (gain + loss)

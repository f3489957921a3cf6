"""Lichenometry: growth rates per churchyard from dated gravestones, then the age of an undated wall."""
import os

os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false")

import jax
import numpy as np

from dating import date_wall, pointwise_waic
from fieldwork import simulate_stones
from growth import initial_position, make_logdensity
from mcmc import run_chains
from settings import get_config


def main():
    config = get_config()
    stones = simulate_stones(config.survey)
    logdensity = make_logdensity(stones, config.prior)
    start = initial_position(config)

    draws, acceptance = run_chains(logdensity, start, config.sampler, jax.random.key(config.seed))
    print(f"acceptance {float(np.mean(acceptance)):.2f}")

    # Pool the chains: (chain, draw, ...) -> (sample, ...)
    pooled = jax.tree.map(lambda x: np.asarray(x).reshape(-1, *x.shape[2:]), draws)
    print(f"growth rate {np.exp(pooled['log_rate']).mean():.2f} mm/yr")
    print("effects", [round(float(b), 2) for b in pooled["effects"].mean(axis=0)])
    print(f"WAIC {float(pointwise_waic(pooled, stones).sum()):.1f}")

    age = date_wall(pooled, config.wall)
    print(f"wall built {float(age):.0f} years ago")


if __name__ == "__main__":
    main()

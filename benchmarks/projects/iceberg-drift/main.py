"""Track a drifting iceberg from shore radar, then forecast its position."""
import os

os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0")

import jax
import jax.numpy as jnp

from drift import winds
from outlook import forecast
from radar import simulate
from scenario import RUN
from smc import run_filter


def main():
    k_truth, k_filter, k_ahead = jax.random.split(jax.random.key(RUN.seed), 3)
    wind = winds(RUN.hours + RUN.forecast_hours)
    past, future = wind[:RUN.hours], wind[RUN.hours:]
    track, echoes = simulate(k_truth, past)

    cloud, (path, ess) = run_filter(k_filter, past, echoes, n=RUN.particles)
    miss = jnp.linalg.norm(path - track.pos, axis=-1)
    print(f"mean miss {miss.mean():.2f} km, lowest ESS {ess.min():.1f}")
    print(f"log evidence {cloud.evidence:.2f}")

    centre, spread = forecast(cloud, future, k_ahead)
    print(f"forecast ({centre[0]:.2f}, {centre[1]:.2f}) km, spread {spread:.2f} km")


if __name__ == "__main__":
    main()

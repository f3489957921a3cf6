"""Calibrate a model of a geyser's chamber refilling after an eruption, and forecast the next one."""
import os

os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false")

import numpy as np

from calibrate import calibrate
from experiment import Experiment
from loggers import record
from physics.chamber import Plumbing, minutes_to_boil


def main():
    cfg = Experiment()
    truth = Plumbing.from_rates(inflow=0.09, heating=0.05, loss=0.01)
    times, leftovers, readings = record(truth, cfg)
    print("readings", readings.shape)

    guess = Plumbing.from_rates(inflow=0.06, heating=0.07, loss=0.02)
    fitted, rmse = calibrate(guess, times, leftovers, readings, cfg)
    print(f"scaled rmse {float(rmse):.2f}")
    for name in ("inflow", "heating", "loss"):
        print(f"{name:>8} {np.exp(getattr(fitted, 'log_' + name)):.3f} per minute")

    wait = minutes_to_boil(fitted, cfg.site)
    print(f"next eruption about {float(wait):.0f} minutes after the chamber is full")


if __name__ == "__main__":
    main()

"""Denoising diffusion over cross-sections of sand dunes, conditioned on the wind regime."""
import os

os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false")

import argparse
from pathlib import Path

import jax
import numpy as np
import optax
from flax import nnx

import survey
from diffusion import make_schedule, sample
from nets.denoiser import Denoiser
from training import fit, validate


def parse_args():
    p = argparse.ArgumentParser(description=__doc__)
    p.add_argument("--data", type=Path, default=Path(__file__).with_name("transects.npz"))
    p.add_argument("--transects", type=int, default=40)
    p.add_argument("--stations", type=int, default=24, help="survey points along a transect")
    p.add_argument("--patch", type=int, default=4)
    p.add_argument("--width", type=int, default=16)
    p.add_argument("--levels", type=int, default=10, help="noise levels")
    p.add_argument("--batch", type=int, default=8)
    p.add_argument("--epochs", type=int, default=3)
    p.add_argument("--lr", type=float, default=1e-2)
    p.add_argument("--seed", type=int, default=0)
    return p.parse_args()


def main():
    args = parse_args()
    jax.config.update("jax_default_prng_impl", "unsafe_rbg")  # much quicker to compile than threefry
    survey.write(args.data, args.transects, args.stations, args.seed)
    train, held_out = survey.read(args.data, n_held_out=8)

    schedule = make_schedule(args.levels)
    model = Denoiser(channels=2, patch=args.patch, width=args.width, rngs=nnx.Rngs(args.seed))
    optimizer = nnx.Optimizer(model, optax.adam(args.lr), wrt=nnx.Param)

    fit_key, val_key, sample_key = jax.random.split(jax.random.key(args.seed), 3)
    history = fit(model, optimizer, schedule, train, args, fit_key)
    print("train loss", [round(loss, 3) for loss in history])
    print("held-out loss", round(float(validate(model, schedule, held_out, val_key)), 3))

    regimes = np.arange(len(survey.REGIMES))
    dunes = sample(model, schedule, regimes, sample_key, args.stations)
    for name, dune in zip(survey.REGIMES, np.asarray(dunes)):
        print(f"{name:>10}: relief {np.ptp(dune[:, 0]):.2f}")


if __name__ == "__main__":
    main()

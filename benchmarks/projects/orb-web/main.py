"""Can a graph network find the fly from the way that the web sags?"""
import os

os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0")

import jax
import numpy as np

from fitting import fit, score
from settings import CONFIG
from spider import Spider
from webs import sample_batch


def main(cfg):
    rng = np.random.default_rng(cfg["seed"])
    webs, flies = sample_batch(cfg, cfg["n_webs"], rng)
    new_webs, new_flies = sample_batch(cfg, cfg["n_heldout"], rng)

    model = Spider(cfg, jax.random.key(cfg["seed"]))
    model, history = fit(model, cfg, webs, flies)
    print(f"loss {history[0]:.3f} -> {history[-1]:.3f}")

    hits, confidence = score(model, new_webs, new_flies)
    print(f"held-out strikes on target {float(hits):.2f}")
    print(f"belief on the fly {float(confidence):.2f}")


if __name__ == "__main__":
    main(CONFIG)

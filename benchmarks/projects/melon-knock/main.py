"""Grade watermelons from the sound of one knock."""
import os

os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0")

import jax
import numpy as np

from config import Config
from knocks import batches, record
from training import create_state, evaluate, train_step


def main(cfg):
    rng = np.random.default_rng(cfg.seed)
    train_set = record(cfg.n_train, cfg.audio, rng)
    test_set = record(cfg.n_test, cfg.audio, rng)
    init_key, train_key = jax.random.split(jax.random.key(cfg.seed))
    state = create_state(cfg, init_key)

    for epoch in range(cfg.epochs):
        losses = []
        for batch in batches(train_set, cfg.batch_size, rng):
            state, loss = train_step(state, batch, train_key)
            losses.append(float(loss))
        print(f"epoch {epoch} loss {np.mean(losses):.3f}")

    for name, value in evaluate(state, test_set).items():
        print(f"test {name} {float(value):.3f}")


if __name__ == "__main__":
    main(Config())

import jax.numpy as jnp
import numpy as np


class Loader:
    def __init__(self, samples, seed):
        self.samples = samples
        rng = np.random.default_rng(seed)
        self.order = rng.shuffle(np.arange(len(samples)))

    def epoch(self, batch_size):
        shuffled = jnp.take(self.samples, self.order, axis=0)
        return shuffled.reshape(-1, batch_size)


batches = Loader(jnp.arange(8.0), seed=0).epoch(batch_size=4)
assert batches.shape == (2, 4)
assert sorted(batches.ravel().tolist()) == list(range(8))
assert batches.ravel().tolist() != list(range(8))

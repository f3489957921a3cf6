import jax
import jax.numpy as jnp
import numpy as np
from PIL import Image


class Album:
    def __init__(self, scans, side):
        self.scans, self.side = scans, side

    def prepare(self, scan):
        if scan.size == (self.side, self.side):
            return np.asarray(scan)
        return np.asarray(scan.resize((self.side, self.side)))

    def __iter__(self):
        for scan in self.scans:
            yield {"scan": self.prepare(scan), "paper": 250.0}


@jax.jit
def ink_coverage(sample):
    grey = sample["scan"].astype(jnp.float32)
    return 1.0 - grey.mean() / sample["paper"]


scans = [Image.new("L", (4, 4), 200), Image.new("L", (8, 6), 100)]
coverage = []
for sample in Album(scans, side=4):
    coverage.append(ink_coverage(sample))

assert np.allclose(coverage, [0.2, 0.6], atol=1e-3)

import jax
import jax.numpy as jnp
import numpy as np


class Headways:
    def __init__(self, capacity):
        self.gaps = np.full(capacity, np.nan)
        self.seen = 0

    def record(self, minutes):
        self.gaps[self.seen % len(self.gaps)] = minutes
        self.seen += 1

    @property
    def ready(self):
        return self.seen >= len(self.gaps)


@jax.jit
def expected_wait(gaps):
    return jnp.sum(gaps**2) / (2 * jnp.sum(gaps))


def monitor(arrivals, capacity=3):
    window, waits = Headways(capacity), []
    for earlier, later in zip(arrivals, arrivals[1:]):
        window.record(later - earlier)
        if window.ready:
            waits.append(float(expected_wait(window.gaps)))
    return waits


waits = monitor([0.0, 6.0, 10.0, 20.0, 25.0, 31.0])

assert np.allclose(waits, [3.8, 3.7105, 3.8333], atol=1e-3)

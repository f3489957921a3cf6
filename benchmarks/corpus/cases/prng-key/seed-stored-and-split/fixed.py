import jax.numpy as jnp
import numpyro.distributions as dist
from jax import random


class Simulator:
    def __init__(self, seed):
        self.key = random.key(seed)

    def draw(self, size):
        self.key, subkey = random.split(self.key)
        return dist.Normal(5.0, 1.0).sample(subkey, (size,))


simulator = Simulator(seed=11)
first, second = simulator.draw(200), simulator.draw(200)
assert not jnp.allclose(first, second)
assert abs(first.mean() - 5.0) < 0.3

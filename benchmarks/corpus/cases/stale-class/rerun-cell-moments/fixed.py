from typing import NamedTuple
import jax
import jax.numpy as jnp


class Moments(NamedTuple):
    mean: jax.Array
    power: jax.Array


running = Moments(jnp.zeros(2), jnp.ones(2))


# %% Add the variance.
class Moments(NamedTuple):
    mean: jax.Array
    power: jax.Array

    def variance(self):
        return self.power - self.mean**2


def observe(samples):
    return Moments(samples.mean(0), (samples**2).mean(0))


running = Moments(*running)
running = jax.tree.map(lambda old, new: 0.5 * (old + new), running, observe(jnp.full((3, 2), 2.0)))
assert running.variance().tolist() == [1.5, 1.5]

from types import SimpleNamespace
import equinox as eqx
import jax
import jax.numpy as jnp


class Surrogate(eqx.Module):
    body: eqx.nn.Linear

    def __init__(self, width, *, key):
        self.body = eqx.nn.Linear(width, 1, use_bias=False, key=key)


def build(settings):
    return Surrogate(settings.width, key=jax.random.key(settings.seed))


settings = SimpleNamespace(width=4, seed=17)
first, second = build(settings), build(settings)
assert first.body.weight.shape == (1, 4)
assert jnp.array_equal(first.body.weight, second.body.weight)

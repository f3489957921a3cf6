import equinox as eqx
import jax
import jax.numpy as jnp


class Gain(eqx.Module):
    level: jax.Array

    def __init__(self, level):
        self.level = jnp.asarray(level)

    def __call__(self, signal):
        return self.level * signal


class Vocoder(eqx.Module):
    stages: list
    bias: jax.Array


def output(model, signal):
    for stage in model.stages:
        signal = stage(signal)
    return jnp.sum(signal + model.bias)


model = Vocoder([Gain(2.0), Gain(3.0)], jnp.array(0.0))
grads = jax.grad(output)(model, jnp.ones(2))
assert grads.stages[0].level == 6.0
assert grads.bias == 2.0

import functools

import jax
import jax.numpy as jnp


class Span:
    def __init__(self, loss):
        self.loss = loss

    @functools.partial(jax.checkpoint, static_argnums=0)
    def __call__(self, power, gain):
        return power * self.loss * gain


LINK = [Span(0.5), Span(0.25)]


def received(gain):
    power = jnp.array(8.0)
    for span in LINK:
        power = span(power, gain)
    return power


slope = jax.grad(received)(3.0)
assert slope == 6.0

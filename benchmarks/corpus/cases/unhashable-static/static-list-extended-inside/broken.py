import functools

import jax
import jax.numpy as jnp


@functools.partial(jax.jit, static_argnames=["axes"])
def pooled(activations, axes):
    reduced = axes + [-1]
    return activations.mean(axis=tuple(reduced))


def summarise(activations, over_time):
    axes = [0]
    if over_time:
        axes.append(1)
    return pooled(activations, axes)


activations = jnp.arange(8.0).reshape(2, 2, 2)
assert summarise(activations, over_time=False).tolist() == [2.5, 4.5]
assert summarise(activations, over_time=True) == 3.5

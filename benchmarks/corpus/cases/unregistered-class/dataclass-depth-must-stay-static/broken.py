from dataclasses import dataclass

import jax
import jax.numpy as jnp


@dataclass
class Cascade:
    gain: jax.Array
    stages: int


def amplify(cascade, signal):
    outputs = []
    for _ in range(cascade.stages):
        signal = cascade.gain * signal
        outputs.append(signal)
    return jnp.stack(outputs)


taps = jax.jit(amplify)(Cascade(jnp.array([2.0, 3.0]), 3), 1.0)
assert taps.tolist() == [[2.0, 3.0], [4.0, 9.0], [8.0, 27.0]]

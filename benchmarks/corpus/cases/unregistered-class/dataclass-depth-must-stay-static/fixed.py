from dataclasses import dataclass, field

import jax
import jax.numpy as jnp


@jax.tree_util.register_dataclass
@dataclass
class Cascade:
    gain: jax.Array
    stages: int = field(metadata={"static": True})


def amplify(cascade, signal):
    outputs = []
    for _ in range(cascade.stages):
        signal = cascade.gain * signal
        outputs.append(signal)
    return jnp.stack(outputs)


taps = jax.jit(amplify)(Cascade(jnp.array([2.0, 3.0]), 3), 1.0)
assert taps.tolist() == [[2.0, 3.0], [4.0, 9.0], [8.0, 27.0]]

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct


@struct.dataclass
class Pulse:
    gain: float
    window: np.ndarray


def design(kind, gain, samples=5):
    tapers = {"hann": np.hanning, "hamming": np.hamming}
    return Pulse(gain=gain, window=tapers[kind](samples))


@jax.jit
def echo_power(pulse, echo):
    return pulse.gain * jnp.sum((pulse.window * echo) ** 2)


class Receiver:
    def __init__(self, pulses):
        self.pulses = pulses

    def listen(self, echo):
        return [echo_power(pulse, echo) for pulse in self.pulses]


receiver = Receiver([design("hann", gain=2.0), design("hamming", gain=1.5)])
powers = receiver.listen(jnp.array([1.0, 2.0, 1.0, 0.5, 3.0]))

assert np.allclose(powers, [4.125, 3.455], atol=1e-3)

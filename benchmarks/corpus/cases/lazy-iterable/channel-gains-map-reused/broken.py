import jax
import jax.numpy as jnp


@jax.jit
def mix(frame, gains):
    return sum(gain * channel for gain, channel in zip(gains, frame))


class Mixer:
    def __init__(self, setting):
        self.gains = map(float, setting.split(","))

    def __call__(self, frame):
        return mix(frame, self.gains)


mixer = Mixer("0.5,2")
levels = [float(mixer(frame)) for frame in jnp.array([[2.0, 1.0], [4.0, 3.0]])]
assert levels == [3.0, 8.0]

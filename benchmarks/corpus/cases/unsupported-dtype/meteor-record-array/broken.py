import io

import jax
import jax.numpy as jnp
import numpy as np

LOG = """mass,speed
0.2,11.0
0.1,30.0
0.5,20.0"""


def read_events(text):
    table = np.genfromtxt(io.StringIO(text), delimiter=",", names=True)
    return table


def brightness(event, efficiency):
    energy = 0.5 * event["mass"] * event["speed"] ** 2
    return -2.5 * jnp.log10(efficiency * energy)


class Camera:
    def __init__(self, limit):
        self.limit = limit
        self.magnitudes = jax.jit(jax.vmap(brightness, in_axes=(0, None)))

    def detections(self, events, efficiency=0.01):
        return jnp.sum(self.magnitudes(events, efficiency) < self.limit)


events = read_events(LOG)
seen = [int(Camera(limit).detections(events)) for limit in (0.5, 1.0, 3.0)]

assert seen == [1, 2, 3]

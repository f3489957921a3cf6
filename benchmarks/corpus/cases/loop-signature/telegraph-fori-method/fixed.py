import functools

import jax
import jax.numpy as jnp


class Cable:
    def __init__(self, sending, leak):
        self.sending = sending
        self.leak = leak

    def relax(self, _, volts):
        inner = (volts[:-2] + volts[2:]) / (2.0 + self.leak)
        return volts.at[1:-1].set(inner)

    def solve(self, nodes, sweeps):
        volts = jnp.zeros(nodes).at[0].set(self.sending)
        return jax.lax.fori_loop(0, sweeps, self.relax, volts)


@functools.partial(jax.jit, static_argnames="nodes")
def received(leak, nodes=5):
    return Cable(sending=12.0, leak=leak).solve(nodes, sweeps=30)[-2]


def compare(insulations):
    return {name: received(leak) for name, leak in insulations.items()}


signal = compare({"gutta": 0.05, "hemp": 0.6})

assert jnp.allclose(signal["gutta"], 2.6577, atol=1e-3)
assert jnp.allclose(signal["hemp"], 0.9696, atol=1e-3)

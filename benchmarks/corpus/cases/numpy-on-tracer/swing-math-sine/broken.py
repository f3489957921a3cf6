import diffrax
import jax.numpy as jnp
from math import sin


class Swing:
    def __init__(self, length, damping):
        self.length, self.damping = length, damping

    def restoring(self, angle):
        return -9.81 / self.length * sin(angle)

    def __call__(self, t, state, args):
        angle, speed = state
        return speed, self.restoring(angle) - self.damping * speed


def release(swing, angle, seconds):
    solution = diffrax.diffeqsolve(
        diffrax.ODETerm(swing), diffrax.Heun(), t0=0.0, t1=seconds, dt0=0.05, y0=(angle, 0.0)
    )
    return solution.ys[0][-1]


swing = Swing(length=2.0, damping=0.1)
pull = swing.restoring(0.5)
angles = [release(swing, jnp.array(start), seconds=1.0) for start in (0.2, 0.9)]

assert jnp.allclose(pull, -2.3516, atol=1e-3)
assert jnp.allclose(jnp.stack(angles), jnp.array([-0.1106, -0.4256]), atol=1e-3)

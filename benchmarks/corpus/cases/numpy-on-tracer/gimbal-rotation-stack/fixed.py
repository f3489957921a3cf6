from math import cos, pi
import jax.numpy as jnp
from jax import vmap


class Gimbal:
    def __init__(self, arm):
        self.arm = arm

    def tip(self, angle):
        x = self.arm * jnp.cos(angle)
        y = self.arm * jnp.sin(angle)
        return jnp.stack([x, y])


path = vmap(Gimbal(arm=2.0).tip)(jnp.array([0.0, pi / 2, pi]))
assert jnp.allclose(path, jnp.array([[2.0, 0.0], [0.0, 2.0], [-2.0, 0.0]]), atol=1e-5)

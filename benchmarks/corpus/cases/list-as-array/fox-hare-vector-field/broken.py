import jax.numpy as jnp
from jax import lax


def make_field(birth, predation, death):
    def field(populations):
        hares, foxes = populations
        meetings = predation * hares * foxes
        return [birth * hares - meetings, meetings - death * foxes]

    return field


class Midpoint:
    def __init__(self, field, dt):
        self.field = field
        self.dt = jnp.float32(dt)

    def step(self, populations, _):
        slope = self.field(populations)
        halfway = populations + 0.5 * self.dt * slope
        return populations + self.dt * self.field(halfway), populations

    def run(self, start, steps):
        return lax.scan(self.step, start, length=steps)[0]


solver = Midpoint(make_field(birth=1.0, predation=0.2, death=0.5), dt=0.1)
spring = solver.run(jnp.array([4.0, 2.0]), steps=5)
autumn = solver.run(spring, steps=5)

assert jnp.allclose(autumn, jnp.array([6.5172, 3.4861]), atol=1e-3)

import jax.numpy as jnp
from jax import lax


class Junction:
    def __init__(self, green_share, throughput):
        self.green_share = jnp.array(green_share)
        self.throughput = throughput

    def served(self, phase):
        return self.throughput * self.green_share[phase]

    def cycle(self, carry, arrivals):
        phase, queue = carry
        queue = jnp.maximum(queue + arrivals - self.served(phase), 0.0)
        return ((phase + 1) % len(self.green_share), queue), queue


def worst_queue(junction, arrivals):
    _, queues = lax.scan(junction.cycle, (0, 0.0), arrivals)
    return queues.max()


junction = Junction(green_share=(0.6, 0.1, 0.3), throughput=10.0)
opening = junction.served(0)
morning = worst_queue(junction, jnp.array([4.0, 5.0, 6.0, 3.0]))
evening = worst_queue(junction, jnp.array([8.0, 7.0, 2.0, 1.0]))

assert opening == 6.0
assert jnp.allclose(morning, 7.0, atol=1e-3)
assert jnp.allclose(evening, 8.0, atol=1e-3)

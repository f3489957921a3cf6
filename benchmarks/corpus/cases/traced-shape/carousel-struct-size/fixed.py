import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Carousel:
    angle: jax.Array
    seats: int = struct.field(pytree_node=False)

    def phases(self):
        return self.angle + 2 * jnp.pi * jnp.arange(self.seats) / self.seats

    def heights(self):
        return 1.0 + 0.3 * jnp.sin(self.phases())


@jax.jit
def turn(ride, speed):
    ride = ride.replace(angle=ride.angle + speed)
    return ride, ride.heights()


def outing(ride, speeds):
    highest = ride.heights()
    for speed in speeds:
        ride, heights = turn(ride, speed=speed)
        highest = jnp.maximum(highest, heights)
    return highest


highest = outing(Carousel(angle=jnp.zeros(()), seats=3), speeds=[0.2, 0.4, 0.4])

assert jnp.allclose(highest, jnp.array([1.2524, 1.2598, 0.7402]), atol=1e-3)

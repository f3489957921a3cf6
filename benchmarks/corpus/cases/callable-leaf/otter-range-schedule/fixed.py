import jax
import jax.numpy as jnp
import optax
from flax import struct
from jax import lax


@struct.dataclass
class Search:
    centre: jax.Array
    count: jax.Array
    cooling: optax.Schedule = struct.field(pytree_node=False)

    def absorb(self, sighting):
        pull = self.cooling(self.count)
        return self.replace(centre=self.centre + pull * (sighting - self.centre), count=self.count + 1)


def start(steps):
    cooling = optax.linear_schedule(0.8, 0.2, steps)
    return Search(centre=jnp.zeros(2), count=jnp.array(0), cooling=cooling)


def follow(search, sightings):
    def body(search, sighting):
        search = search.absorb(sighting)
        return search, search.centre

    return lax.scan(body, search, sightings)


search = start(steps=4)
for week in jnp.arange(12.0).reshape(2, 3, 2):
    search, track = follow(search, week)

assert jnp.allclose(search.centre, jnp.array([5.7264, 6.7118]), atol=1e-3)
assert search.count == 6

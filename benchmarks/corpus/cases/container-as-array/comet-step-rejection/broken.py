import dataclasses

import jax
import jax.numpy as jnp


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Orbit:
    radius: jax.Array
    speed: jax.Array


def advance(orbit, kick):
    proposal = Orbit(orbit.radius + orbit.speed + kick, orbit.speed + kick)
    safe = proposal.radius > 0.0
    return jnp.where(safe, proposal, orbit), safe


start = Orbit(jnp.array(1.0), jnp.array(0.0))
end, accepted = jax.lax.scan(advance, start, jnp.array([1.0, -9.0, 1.0]))
assert accepted.tolist() == [True, False, True]
assert end.radius == 4.0

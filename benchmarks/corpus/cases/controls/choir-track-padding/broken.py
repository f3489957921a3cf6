import jax
import jax.numpy as jnp


def mix(lead, backing):
    try:
        return lead + backing
    except (TypeError, ValueError):
        missing = lead.size - backing.size
        return lead + jnp.pad(backing, (0, mising))


track = jax.jit(mix)(jnp.ones(3), jnp.array([0.5, 0.25]))
assert track.tolist() == [1.5, 1.25, 1.0]

import jax
import jax.numpy as jnp


@jax.jit
def evaporate(pans):
    return jax.tree.map(lambda depth: depth * 0.5, pans)


pans = evaporate({"west": jnp.float32(4.0), "east": jnp.float32(6.0)})
names = list(pans).sort()
title = ", ".join(names)
assert title == "east, west"
assert pans["east"] == 3.0

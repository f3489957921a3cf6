import jax
import jax.numpy as jnp


@jax.jit
def total_mass(blocks, density):
    volumes = jax.tree.map(jnp.prod, blocks)
    return density * sum(jax.tree.leafs(volumes))


blocks = {"lintel": jnp.array([2.0, 1.0, 0.5]), "plinth": jnp.array([1.0, 1.0, 2.0])}
mass = total_mass(blocks, 2.5)
assert mass == 7.5

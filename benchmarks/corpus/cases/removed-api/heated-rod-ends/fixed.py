import jax
import jax.numpy as jnp


@jax.jit
def relax(rod):
    rod = rod.at[1:-1].set((rod[:-2] + rod[2:]) / 2)
    return rod.at[0].add(1.0)


rod = relax(jnp.array([4.0, 0.0, 0.0, 8.0]))

assert rod.tolist() == [5.0, 2.0, 4.0, 8.0]

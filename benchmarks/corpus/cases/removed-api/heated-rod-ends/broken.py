import jax
import jax.numpy as jnp


@jax.jit
def relax(rod):
    rod = jax.ops.index_update(rod, jax.ops.index[1:-1], (rod[:-2] + rod[2:]) / 2)
    return jax.ops.index_add(rod, 0, 1.0)


rod = relax(jnp.array([4.0, 0.0, 0.0, 8.0]))

assert rod.tolist() == [5.0, 2.0, 4.0, 8.0]

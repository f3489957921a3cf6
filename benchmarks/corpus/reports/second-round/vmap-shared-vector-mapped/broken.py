import jax
import jax.numpy as jnp

def position(power, time, origin):
    return origin + time**power

times = jnp.linspace(0.0, 2.0, 5)
origin = jnp.array([1.0, 0.0, -1.0])
path = jax.vmap(position, in_axes=(None, 0, 0))(2, times, origin)
assert path.shape == (5, 3)
assert jnp.allclose(path[-1], origin + 4.0)

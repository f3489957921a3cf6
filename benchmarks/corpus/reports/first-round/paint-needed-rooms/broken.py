import jax
import jax.numpy as jnp

def litres(room):
    return room["perimeter"] * room["height"] / 10.0


rooms = {"perimeter": jnp.array([12.0, 16.0, 20.0]), "height": 2.5}
estimate = jax.vmap(litres, in_axes={"perimeter": 0, "height": None})
needed = estimate(rooms)
assert needed.shape == (3,)
assert jnp.allclose(needed, jnp.array([3.0, 4.0, 5.0]))

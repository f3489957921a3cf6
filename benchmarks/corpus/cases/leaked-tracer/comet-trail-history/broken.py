import jax.numpy as jnp
from jax.lax import scan


def integrate(position, velocity, kicks, dt=1.0):
    trail = []

    def leap(state, kick):
        x, v = state
        v = v + dt * kick
        x = x + dt * v
        trail.append(x)
        return (x, v), None

    final, _ = scan(leap, (position, velocity), kicks)
    return final, jnp.stack(trail)


final, path = integrate(jnp.zeros(2), jnp.ones(2), jnp.ones((3, 2)))
assert path[:, 0].tolist() == [2.0, 5.0, 9.0]

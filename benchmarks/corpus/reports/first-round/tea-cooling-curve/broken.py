import diffrax
import jax.numpy as jnp


def cooling(t, degrees, room):
    return -0.1 * (degrees - room)


method = diffrax.Heun
term = diffrax.ODETerm(cooling)
solution = diffrax.diffeqsolve(term, method, 0.0, 10.0, 0.5, jnp.array(90.0), args=20.0)
assert jnp.allclose(solution.ys[-1], 45.75, atol=0.1)

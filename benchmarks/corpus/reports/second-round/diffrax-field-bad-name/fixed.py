import diffrax
import jax.numpy as jnp

def cooling(t, temperature, room):
    return room - temperature

solution = diffrax.diffeqsolve(
    diffrax.ODETerm(cooling), diffrax.Heun(), 0.0, 1.0, 0.02, jnp.array([80.0]), args=20.0
)
assert jnp.allclose(solution.ys[-1], 20.0 + 60.0 * jnp.exp(-1.0), atol=0.05)

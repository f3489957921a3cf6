import jax
import jax.numpy as jnp

def spring_energy(stretch, stiffness):
    return 0.5 * jnp.sum(stiffness * stretch**2)

slope = jax.grad(spring_energy)
stretch = jnp.array([1.0, -2.0])
force = -slope(stretch, 3.0)
assert jnp.allclose(force, jnp.array([-3.0, 6.0]))

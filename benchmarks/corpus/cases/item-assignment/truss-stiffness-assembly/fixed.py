import jax.numpy as jnp
from jax import grad


def assemble(springs):
    n = len(springs) + 1
    stiffness = jnp.zeros((n, n))
    local = jnp.array([[1.0, -1.0], [-1.0, 1.0]])
    for e, k in enumerate(springs):
        stiffness = stiffness.at[e : e + 2, e : e + 2].add(k * local)
    return stiffness


def tip_deflection(springs, load):
    return jnp.linalg.solve(assemble(springs)[1:, 1:], load)[-1]


sensitivity = grad(tip_deflection)(jnp.array([1.0, 2.0]), jnp.array([0.0, 1.0]))
assert jnp.allclose(sensitivity, jnp.array([-1.0, -0.25]))

"""A custom derivative for the cube writes its slope as three times the output over the input."""
import jax
import jax.numpy as jnp

@jax.custom_jvp
def cube(x):
    return x**3

@cube.defjvp
def cube_slope(primals, tangents):
    (x,), (dx,) = primals, tangents
    y = cube(x)
    slope = 3.0 * y / x  # culprit
    return y, slope * dx

def function(x, direction):
    return jax.jvp(lambda x: jnp.tanh(cube(x)).sum(), (x,), (direction,))

args = (jnp.array([-1.0, 0.0, 0.5]), jnp.ones(3))

"""A fractional power is differentiated at a black pixel."""
# After https://github.com/jax-ml/jax/issues/7440
import jax
import jax.numpy as jnp

def display(light):
    return light ** (1 / 2.2)  # culprit

def error(exposure, scene, wanted):
    shown = jax.vmap(display)(exposure * scene)
    return jnp.mean((shown - wanted) ** 2)

function = jax.value_and_grad(error)
args = (jnp.array(1.5), jnp.array([[0.2, 0.0], [0.5, 0.1]]), jnp.full((2, 2), 0.4))

import jax
import jax.numpy as jnp


def magnitude(flux):
    return -2.5 * jnp.log10(flux)


def calibrate(flux):
    raw = magnitude(flux)
    return raw + 20.0


@jax.jit
def catalogue(bands):
    return jax.tree.map(calibrate, bands)


stars = catalogue({"blue": jnp.array([1.0, 100.0]), "red": jnp.array([10.0])})
assert jnp.allclose(stars["blue"], jnp.array([20.0, 15.0]))

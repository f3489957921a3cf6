import functools
import jax
import jax.numpy as jnp

@functools.partial(jax.custom_vjp, nondiff_argnums=(1,))
def series(ratio, terms):
    return jnp.sum(ratio ** jnp.arange(terms))

def series_forward(ratio, terms):
    k = jnp.arange(1, terms)
    return series(ratio, terms), jnp.sum(k * ratio ** (k - 1))

series.defvjp(series_forward, lambda terms, slope, g: (g * slope,))

@functools.partial(jax.jit, static_argnums=1)
def annuity(ratio, terms):
    return 10.0 * series(ratio, terms)

assert jnp.allclose(jax.grad(annuity)(0.5, 3), 20.0)

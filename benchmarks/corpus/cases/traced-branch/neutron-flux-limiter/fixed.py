from jax import lax, numpy as jnp


def minmod(ratio):
    return jnp.where(ratio > 0, jnp.minimum(ratio, 1.0), 0.0)


def limited_slope(left, right, *, eps=1e-9):
    return right * minmod(left / (right + eps))


def reconstruct(flux):
    def cell(previous, jump):
        return jump, limited_slope(previous, jump)

    jumps = jnp.diff(flux)
    return lax.scan(cell, jumps[0], jumps[1:])[1]


slopes = reconstruct(jnp.array([0.0, 1.0, 3.0, 2.0, 1.5]))
assert jnp.allclose(slopes, jnp.array([1.0, 0.0, -0.5]))

import jax
import jax.numpy as jnp


def square_roots(targets, tolerance=1e-3):
    def error(guess):
        return jnp.abs(guess**2 - targets)

    def unfinished(guess):
        return error(guess).max() > tolerance

    def newton(guess):
        return (guess + targets / guess) / 2

    return jax.lax.while_loop(unfinished, newton, jnp.ones_like(targets))


roots = jax.jit(square_roots)(jnp.array([1.0, 4.0, 144.0]))
assert jnp.allclose(roots, jnp.array([1.0, 2.0, 12.0]), atol=1e-3)

import jax
import jax.numpy as jnp


@jax.custom_vjp
def reverse(strength, features):
    return features


def reverse_fwd(strength, features):
    return features, strength


def reverse_bwd(strength, g):
    return None, -strength * g


reverse.defvjp(reverse_fwd, reverse_bwd)


def domain_loss(encoder, x):
    return reverse(0.5, encoder * x) ** 2


gradient = jax.grad(domain_loss)(1.0, 3.0)
assert jnp.isclose(gradient, -9.0)

import functools
import jax
import jax.numpy as jnp

@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def respond(transfer, signal):
    return transfer(signal)

def respond_forward(transfer, signal):
    return transfer(signal), (signal,)

def respond_backward(transfer, saved, cotangent):
    return (cotangent * jax.grad(transfer)(saved[0]),)

respond.defvjp(respond_forward, respond_backward)

def cubic(s):
    return s**3

gain = jax.jit(jax.grad(jax.jit(lambda s: respond(cubic, s))))(2.0)
assert jnp.allclose(gain, 12.0)

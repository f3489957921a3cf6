import diffrax
import jax.numpy as jnp

def speed(height):
    return jnp.sqrt(2.0 * height)

def rise(t, velocity, args):
    return velocity

def pull(t, height, args):
    return jnp.array(-1.0)

pair = (diffrax.ODETerm(rise), diffrax.ODETerm(pull))
flight = diffrax.diffeqsolve(pair, diffrax.SemiImplicitEuler(), 0.0, 2.0, 0.01, (0.0, speed(2.0)))
assert jnp.allclose(flight.ys[0][-1], 2.0, atol=0.05)

import diffrax
import equinox as eqx
import jax
import jax.numpy as jnp

drive = eqx.nn.Linear(1, 2, key=jax.random.key(0))

def motion(t, place, args):
    return drive(jnp.atleast_1d(t)) - place

solution = diffrax.diffeqsolve(diffrax.ODETerm(motion), diffrax.Euler(), 0.0, 1.0, 0.1, jnp.zeros(2))
assert solution.ys.shape == (1, 2)

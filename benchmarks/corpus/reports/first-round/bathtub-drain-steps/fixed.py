import diffrax
import jax.numpy as jnp
import optimistix


def drain(t, litres, rate):
    return -rate * litres


term = diffrax.ODETerm(drain)
solver = diffrax.ImplicitEuler(root_finder=optimistix.Newton(rtol=1e-4, atol=1e-4))
litres = jnp.array([120.0])
state = solver.init(term, 0.0, 1.0, litres, 0.2)
litres = solver.step(term, 0.0, 1.0, litres, 0.2, state, made_jump=False)[0]
assert jnp.allclose(litres, 100.0, atol=0.1)

import diffrax as dfx
import jax.numpy as jnp


def uptake(substrate, rate):
    available = max(substrate, 0.0)
    return rate * available


def field(t, y, args):
    return -uptake(y, rate=args["rate"])


def simulate(initial, hours):
    term = dfx.ODETerm(field)
    solution = dfx.diffeqsolve(term, dfx.Heun(), 0.0, hours, 0.01, initial, args={"rate": 0.5})
    return solution.ys[-1]


left = simulate(jnp.array(2.0), hours=2.0)
assert jnp.allclose(left, 2.0 * jnp.exp(-1.0), atol=1e-3)

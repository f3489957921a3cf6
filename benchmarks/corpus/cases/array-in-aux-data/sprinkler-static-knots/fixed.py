import equinox as eqx
import jax
import jax.numpy as jnp


class Curve(eqx.Module):
    flows: jax.Array
    knots: jax.Array

    def __init__(self, flows, top_pressure):
        self.flows = jnp.asarray(flows)
        self.knots = jnp.linspace(0.0, top_pressure, len(flows))

    def __call__(self, pressure):
        return jnp.interp(pressure, self.knots, self.flows)


def consensus(curves):
    return jax.tree.map(lambda *leaves: sum(leaves) / len(leaves), *curves)


def bench_tests(readings):
    curves = []
    for flows in readings:
        curves.append(Curve(flows, top_pressure=4.0))
    return curves


curves = bench_tests([[0.0, 5.0, 8.0], [0.0, 6.0, 9.0], [0.0, 4.0, 10.0]])
typical = consensus(curves)
delivered = typical(jnp.array([1.0, 3.0]))

assert jnp.allclose(delivered, jnp.array([2.5, 7.0]), atol=1e-3)

import jax
import jax.numpy as jnp


def depot_totals(weights, depots, n_depots):
    return jax.ops.segment_sum(weights, depots, num_segments=n_depots)


@jax.jit
def overload(parcels, capacity):
    n_depots = parcels["depot"].max() + 1
    totals = depot_totals(parcels["weight"], parcels["depot"], n_depots)
    return jnp.maximum(totals - capacity, 0.0)


class Network:
    def __init__(self, capacity):
        self.capacity = jnp.asarray(capacity)
        self.backlog = jnp.zeros_like(self.capacity)

    def dispatch(self, weights, depots):
        parcels = {"weight": jnp.asarray(weights), "depot": jnp.asarray(depots)}
        self.backlog += overload(parcels, self.capacity)


network = Network([5.0, 4.0, 6.0])
network.dispatch([3.0, 4.0, 2.0, 7.0], depots=[0, 0, 1, 2])
network.dispatch([5.0, 1.0, 2.0, 2.0], depots=[1, 1, 2, 0])

assert jnp.allclose(network.backlog, jnp.array([2.0, 2.0, 1.0]), atol=1e-3)

import equinox as eqx
import jax
import jax.numpy as jnp


class Line(eqx.Module):
    stations: list

    def __call__(self, flow):
        for station in self.stations[:-1]:
            flow = jnp.minimum(flow, station)
        return flow * self.stations[len(self.stations)]


@eqx.filter_jit
def throughput(line, flows):
    return jax.vmap(line)(flows)


line = Line([jnp.array(5.0), jnp.array(3.0), jnp.array(0.5)])
cans = throughput(line, jnp.array([2.0, 9.0]))
assert cans.tolist() == [1.0, 1.5]

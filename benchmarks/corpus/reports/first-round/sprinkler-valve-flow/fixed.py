import jax
import jax.numpy as jnp

@jax.custom_jvp
def flow(pressure, valves):
    return pressure * valves


@flow.defjvp
def flow_rule(primals, tangents):
    valves = primals[1]
    return primals[0] * valves, tangents[0] * valves


def delivered(pressure, schedule):
    def section(current, valves):
        return flow(current, valves), None

    return jax.lax.scan(section, pressure, schedule)[0].sum()


schedule = jnp.array([[1.0, 0.5, 0.0], [0.5, 0.5, 1.0]])
effect = jax.grad(delivered)(jnp.ones(3), schedule)
assert effect.tolist() == [0.5, 0.25, 0.0]

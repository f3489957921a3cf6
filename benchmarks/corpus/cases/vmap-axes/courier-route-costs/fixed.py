import jax
import jax.numpy as jnp

PER_KM = 0.5


def route_cost(legs, tolls):
    return PER_KM * legs.sum() + tolls.sum()


legs = jnp.array([[4.0, 6.0, 2.0, 0.0], [10.0, 0.0, 0.0, 0.0], [1.0, 1.0, 1.0, 1.0]])
tolls = jnp.array([[1.0, 0.0], [2.5, 2.5], [0.0, 0.0]])

costs = jax.vmap(route_cost, in_axes=(0, 0))(legs, tolls)
cheapest = int(costs.argmin())

assert jnp.allclose(costs, jnp.array([7.0, 10.0, 2.0]))
assert cheapest == 2

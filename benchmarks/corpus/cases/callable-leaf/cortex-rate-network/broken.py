import equinox as eqx
import jax
import jax.numpy as jnp


class Population(eqx.Module):
    rates: jax.Array
    coupling: jax.Array
    transfer: object


def rectify(current):
    return jnp.maximum(current, 0.0)


def tick(_, population):
    rates = population.transfer(population.coupling @ population.rates)
    return eqx.tree_at(lambda p: p.rates, population, rates)


population = Population(jnp.array([1.0, 2.0]), jnp.array([[2.0, 0.0], [-1.0, 0.0]]), rectify)
settled = jax.lax.fori_loop(0, 3, tick, population)
assert settled.rates.tolist() == [8.0, 0.0]

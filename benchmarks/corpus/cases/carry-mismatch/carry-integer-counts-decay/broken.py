from jax import lax, numpy as jnp


def outbreak(population, seeded):
    return jnp.array([population - seeded, seeded])


def project(state, contact, days):
    def day(_, state):
        susceptible, infected = state
        new = contact * susceptible * infected / state.sum()
        return state + jnp.array([-new, new])

    return lax.fori_loop(0, days, day, state)


start = outbreak(population=10, seeded=2)
end = project(start, contact=0.5, days=2)
assert jnp.allclose(end, jnp.array([6.192, 3.808]))

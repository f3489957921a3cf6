import jax
import jax.numpy as jnp


def eliminate(matrix, rhs):
    system = jnp.column_stack([matrix, rhs])
    for col in range(len(rhs)):
        best = col + jnp.argmax(jnp.abs(system[col:, col]))
        system = system.at[col].set(system[best]).at[best].set(system[col])
        pivot = system[col] / system[col, col]
        system = (system - jnp.outer(system[:, col], pivot)).at[col].set(pivot)
    return system[:, -1]


solve = jax.jit(eliminate)
currents = solve(jnp.array([[0.0, 2.0], [4.0, 1.0]]), jnp.array([6.0, 11.0]))
assert jnp.allclose(currents, jnp.array([2.0, 3.0]))

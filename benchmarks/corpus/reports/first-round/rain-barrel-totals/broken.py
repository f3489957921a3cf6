import jax
import jax.numpy as jnp

def add_day(day, state):
    collected, rain = state
    return collected + 0.5 * rain[day], rain


rain = jnp.arange(12.0).reshape(4, 3)
collected, _ = jax.lax.fori_loop(0, 4, add_day, (0, rain))
assert collected.shape == (3,)
assert collected.tolist() == [9.0, 11.0, 13.0]

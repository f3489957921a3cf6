import jax
import jax.numpy as jnp

def add_fee(owed, day):
    owed = owed + jnp.where(day > 3, 50, 20)
    return owed, owed


days = list(range(1, 6))
owed, history = jax.lax.scan(add_fee, 0, jnp.array(days))
assert int(owed) == 160
assert history.tolist() == [20, 40, 60, 110, 160]

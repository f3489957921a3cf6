import jax
import jax.numpy as jnp

def number_slots(slots):
    if slots.size == 0:
        return slots

    def label(slots, i):
        return slots.at[i].set(i + 1.0), None

    return jax.lax.scan(label, slots, jnp.arange(len(slots)))[0]

shelves = [number_slots(jnp.zeros(n)) for n in (2, 0)]
assert [s.tolist() for s in shelves] == [[1.0, 2.0], []]

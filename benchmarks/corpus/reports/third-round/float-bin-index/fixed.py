import jax
import jax.numpy as jnp

speeds = jnp.array([0.2, 1.4, 1.1, 2.9])

def tally(i, counts):
    bucket = (speeds[i] // 1.0).astype(int)
    return counts.at[bucket].set(counts[bucket] + 1)

counts = jax.lax.fori_loop(0, 4, tally, jnp.zeros(3))
assert counts.tolist() == [1.0, 2.0, 1.0]

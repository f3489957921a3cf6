import jax
import jax.numpy as jnp

def track(positions):
    def update(estimate, seen):
        place, speed = estimate
        miss = seen - (place + speed)
        return (place + speed + 0.5 * miss, speed + 0.1 * miss), miss

    first = positions[0]
    return jax.lax.scan(update, (first, 0.0), positions)

final, misses = track(jnp.array([2.0, 3.0, 4.0]))
assert jnp.allclose(misses, jnp.array([0.0, 1.0, 1.4]))

import jax
import jax.numpy as jnp

RATIOS = [4.0, 2.5, 1.5, 1.0]
FINAL_DRIVE = 2.0


@jax.jit
def wheel_rpm(engine_rpm, gear):
    reduction = RATIOS[gear] * FINAL_DRIVE
    return engine_rpm / reduction


revs = jnp.array([2000.0, 4000.0])
pulling_away = wheel_rpm(revs, 0)
cruising = wheel_rpm(revs, 3)

assert jnp.allclose(pulling_away, jnp.array([250.0, 500.0]))
assert jnp.allclose(cruising, jnp.array([1000.0, 2000.0]))

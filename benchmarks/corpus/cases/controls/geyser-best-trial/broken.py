import jax
import jax.numpy as jnp


@jax.jit
def error(settings, waits):
    return jnp.mean(jnp.abs(waits - settings["period"]))


waits = jnp.array([60.0, 90.0])
candidates = [{"period": 70.0}, {"period": 80.0}, {"period": 120.0}]
trials = [(float(error(settings, waits)), settings) for settings in candidates]
ranked = sorted(trials)
assert ranked[0] == (15.0, {"period": 70.0})

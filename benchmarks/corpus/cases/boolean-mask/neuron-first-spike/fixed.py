import jax
import jax.numpy as jnp


def first_spike(voltage, threshold=-20.0):
    above = voltage > threshold
    onsets = jnp.flatnonzero(above[1:] & ~above[:-1], size=1)
    return onsets[0] + 1


def latencies(recording):
    return jax.vmap(first_spike)(recording["traces"]) * recording["dt"]


traces = jnp.array([[-70.0, -60.0, 10.0, -70.0], [-70.0, 5.0, -70.0, 8.0]])
delays = latencies({"traces": traces, "dt": 0.5})
assert delays.tolist() == [1.0, 0.5]

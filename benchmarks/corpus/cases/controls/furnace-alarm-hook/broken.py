import jax
import jax.numpy as jnp

history = {"peaks": []}


def record(peak):
    history.append(float(peak))


def heat(temperatures):
    raised = temperatures + 50.0
    jax.debug.callback(record, raised.max())
    return raised


heat(jnp.array([800.0, 900.0]))
jax.effects_barrier()
assert history["peaks"] == [950.0]

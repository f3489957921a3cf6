import jax
import jax.numpy as jnp

WIDTH = 3


@jax.jit
def beat_features(leads, lead, onset):
    energies = []
    for lag in (-1, 0, 1):
        window = leads[lead, onset + lag : onset + lag + WIDTH]
        energies.append(window.sum())
    return jnp.stack(energies)


leads = jnp.arange(20.0).reshape(2, 10)
features = beat_features(leads, 1, 4)

assert features.tolist() == [42.0, 45.0, 48.0]

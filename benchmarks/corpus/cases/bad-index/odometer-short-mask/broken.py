import jax.numpy as jnp


def hours_driven(hours, odometer):
    """The hours at which the reading had gone up since the one before."""
    moved = jnp.diff(odometer) > 0
    return hours[moved]


hours = jnp.array([8, 9, 10, 11, 12])
odometer = jnp.array([500.0, 540.0, 540.0, 540.0, 610.0])

driven = hours_driven(hours, odometer)
idle_hours = len(hours) - 1 - len(driven)

assert driven.tolist() == [9, 12]
assert idle_hours == 2

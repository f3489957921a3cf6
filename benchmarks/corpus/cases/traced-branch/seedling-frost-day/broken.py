import jax
import jax.numpy as jnp

HORIZON = 6


def first_frost(soil, cooling, limit):
    """The first night on which the soil is too cold, or HORIZON if there is none."""
    night_found = HORIZON
    for night in range(HORIZON):
        soil = soil - cooling
        if soil < limit:
            return night
    return night_found


plots = jnp.array([3.0, 7.5, 20.0])
single = first_frost(plots[0], 2.0, 0.0)
nights = jax.vmap(first_frost, in_axes=(0, None, None))(plots, 2.0, 0.0)

assert int(single) == 1
assert nights.tolist() == [1, 3, 6]

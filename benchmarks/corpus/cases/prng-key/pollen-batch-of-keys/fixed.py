import jax
import jax.numpy as jnp


def jostle(key, positions, spread):
    kicks = jax.random.normal(key, (len(positions),))
    return positions + spread * kicks


grains = jnp.full(500, 10.0)
moved = jostle(jax.random.PRNGKey(4), grains, 2.0)
centre, width = float(moved.mean()), float(moved.std())

assert moved.shape == (500,)
assert abs(centre - 10.0) < 0.4 and abs(width - 2.0) < 0.3

import jax
import jax.numpy as jnp
from jax.example_libraries import stax

build, forward = stax.serial(stax.Conv(4, (3, 3)), stax.Relu, stax.Flatten, stax.Dense(2))
weights = build(jax.random.key(0), (-1, 6, 6, 1))

tiles = jnp.ones((3, 6, 6, 1))
scores = forward(weights, tiles)
assert scores.shape == (3, 2)

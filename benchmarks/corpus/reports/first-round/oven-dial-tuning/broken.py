import jax
import jax.numpy as jnp
from jax.example_libraries import optimizers

init, update, current = optimizers.adam(0.5)


def browning_error(dial):
    return (dial - 6.0) ** 2


def advance(n, state):
    slope = jax.grad(browning_error)(current(state))
    return update(advance, slope, state)


state = init(jnp.array(2.0))
for n in range(3):
    state = advance(n, state)
assert 3.4 < float(current(state)) < 3.6

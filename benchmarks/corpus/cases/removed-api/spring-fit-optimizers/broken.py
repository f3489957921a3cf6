import jax
from jax.experimental import optimizers

start, step, stiffness_of = optimizers.sgd(0.25)
state = start(0.0)
for i in range(2):
    slope = jax.grad(lambda k: (k - 8.0) ** 2)(stiffness_of(state))
    state = step(i, slope, state)

assert stiffness_of(state) == 6.0

import jax
import jax.numpy as jnp
import optax

optimiser = optax.sgd(0.25)


@jax.jit
def step(headway, state):
    value, grad = jax.value_and_grad(lambda h: (h - 4.0) ** 2)(headway)
    update, state = optimiser.update(grad, state)
    return optax.apply_updates(headway, update), state, value


headway = jnp.array(0.0)
state = optimiser.init(headway)
history = []
for _ in range(2):
    headway, state, value = step(headway, state)
    history.append(float(value))
assert list(history) == [16.0, 4.0]

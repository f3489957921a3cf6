import jax
import jax.numpy as jnp
import optax

history = []
optimiser = optax.sgd(0.25)


@jax.jit
def step(w, state):
    loss, grad = jax.value_and_grad(lambda w: (w - 4.0) ** 2)(w)
    history.append(float(loss))
    updates, state = optimiser.update(grad, state)
    return optax.apply_updates(w, updates), state


w = jnp.array(0.0)
state = optimiser.init(w)
for _ in range(3):
    w, state = step(w, state)
assert history == [16.0, 4.0, 1.0]

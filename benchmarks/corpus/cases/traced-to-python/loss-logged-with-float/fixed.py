import jax
import jax.numpy as jnp
import optax

history = []
optimiser = optax.sgd(0.25)


@jax.jit
def step(w, state):
    loss, grad = jax.value_and_grad(lambda w: (w - 4.0) ** 2)(w)
    updates, state = optimiser.update(grad, state)
    return optax.apply_updates(w, updates), state, loss


w = jnp.array(0.0)
state = optimiser.init(w)
for _ in range(3):
    w, state, loss = step(w, state)
    history.append(float(loss))
assert history == [16.0, 4.0, 1.0]

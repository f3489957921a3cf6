from functools import partial

import jax
import jax.numpy as jnp
import optax


class Trainer:
    def __init__(self, rate):
        self.optimiser = optax.sgd(rate)

    @partial(jax.jit, donate_argnums=2)
    def step(self, values, state, rewards):
        grads = jax.grad(lambda v: optax.l2_loss(v, rewards).sum())(values)
        updates, state = self.optimiser.update(grads, state)
        return optax.apply_updates(values, updates), state

    def fit(self, rewards, epochs):
        values = jnp.zeros_like(rewards)
        state = self.optimiser.init(values)
        for _ in range(epochs):
            values, state = self.step(values, state, rewards)
        return values


values = Trainer(0.5).fit(jnp.array([4.0, 8.0]), epochs=2)
assert values.tolist() == [3.0, 6.0]

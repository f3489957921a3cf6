import functools

import jax
import jax.numpy as jnp
import optax


class Coach:
    def __init__(self, button, rate):
        self.button = button
        self.tx = optax.adam(rate)

    def miss(self, throw):
        distance = throw["speed"] ** 2 / 0.2
        return (distance - self.button) ** 2 + throw["curl"] ** 2

    @functools.partial(jax.jit, static_argnums=0)
    def update(self, throw, state):
        updates, state = self.tx.update(jax.grad(self.miss)(throw), state)
        return optax.apply_updates(throw, updates), state

    def practise(self, throw, ends):
        state = self.tx.init(throw)
        for _ in range(ends):
            throw, state = self.update(throw, state)
        return throw


coach = Coach(button=28.0, rate=0.05)
first = {"speed": jnp.array(2.0), "curl": jnp.array(0.4)}
final = coach.practise(first, ends=5)

assert jnp.allclose(final["speed"], 2.245, atol=1e-3)
assert jnp.allclose(final["curl"], 0.1558, atol=1e-3)

import functools

import jax
import jax.numpy as jnp
import optax


def power(pitch, wind):
    return jnp.sum(wind**3 * jnp.cos(pitch - 0.1 * wind))


@functools.partial(jax.jit, static_argnames="tx")
def climb(pitch, opt_state, wind, tx):
    grads = jax.grad(lambda p: -power(p, wind))(pitch)
    updates, opt_state = tx.update(grads, opt_state, pitch)
    return optax.apply_updates(pitch, updates), opt_state


class Tuner:
    def __init__(self, rate, limit):
        self.tx = optax.chain(optax.clip(limit), optax.sgd(rate))

    def run(self, wind, steps):
        pitch = jnp.zeros_like(wind)
        opt_state = self.tx.init(pitch)
        for _ in range(steps):
            pitch, opt_state = climb(pitch, opt_state, wind, tx=self.tx)
        return pitch


tuner = Tuner(rate=0.05, limit=1.0)
breeze = tuner.run(jnp.array([1.0, 2.0]), steps=5)
gale = tuner.run(jnp.array([2.5, 3.0]), steps=5)

assert jnp.allclose(breeze, jnp.array([0.0226, 0.1784]), atol=1e-3)
assert jnp.allclose(gale, jnp.array([0.239, 0.25]), atol=1e-3)

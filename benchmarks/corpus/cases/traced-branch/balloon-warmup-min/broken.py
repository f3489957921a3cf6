import jax
import jax.numpy as jnp
import optax


def warmup(peak, steps):
    def schedule(count):
        return peak * min(1.0, (count + 1) / steps)

    return schedule


def altitude_error(burn, target):
    return jnp.sum((jnp.cumsum(burn) - target) ** 2)


class Pilot:
    def __init__(self, target):
        self.target = target
        self.tx = optax.sgd(learning_rate=warmup(peak=0.1, steps=3))

    def update(self, burn, state):
        updates, state = self.tx.update(jax.grad(altitude_error)(burn, self.target), state)
        return optax.apply_updates(burn, updates), state


pilot = Pilot(target=jnp.array([1.0, 3.0, 4.0]))
burn = jnp.zeros(3)
burn, state = pilot.update(burn, pilot.tx.init(burn))
fast_update = jax.jit(pilot.update)
for _ in range(5):
    burn, state = fast_update(burn, state)

assert jnp.allclose(burn, jnp.array([1.3717, 1.5694, 0.9407]), atol=1e-3)

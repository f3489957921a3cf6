import jax
import jax.numpy as jnp


class Smoother:
    def __init__(self, taps):
        self.taps = taps
        self._weights = None

    def weights(self):
        if self._weights is None:
            ramp = jnp.arange(1.0, self.taps + 1)
            self._weights = ramp / ramp.sum()
        return self._weights


smoother = Smoother(3)
latest = jax.jit(lambda x: x[-3:] @ smoother.weights())
earliest = jax.jit(lambda x: x[:3] @ smoother.weights())
prices = jnp.array([6.0, 12.0, 6.0, 18.0])
now, then = latest(prices), earliest(prices)
assert jnp.isclose(now, 13.0)
assert jnp.isclose(then, 8.0)

import jax
import jax.numpy as jnp


class Smoother:
    def __init__(self, width):
        self.width = width
        self._weights = None

    def weights(self):
        if self._weights is None:
            with jax.ensure_compile_time_eval():
                self._weights = jnp.ones(self.width) / self.width
        return self._weights

    def __call__(self, signal):
        return jnp.convolve(signal, self.weights(), mode="valid")


smoother = Smoother(2)
energy = jax.jit(lambda signal: jnp.sum(smoother(signal) ** 2))(jnp.ones(4))
trend = smoother(jnp.arange(4.0))
assert energy == 3.0
assert trend.tolist() == [0.5, 1.5, 2.5]

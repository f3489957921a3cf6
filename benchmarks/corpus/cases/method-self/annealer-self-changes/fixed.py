import jax
import jax.numpy as jnp


class Annealer:
    def __init__(self, temperature):
        self.temperature = temperature

    def cool(self):
        self.temperature /= 2

    @staticmethod
    @jax.jit
    def acceptance(temperature, uphill):
        return jnp.exp(-uphill / temperature)


annealer = Annealer(4.0)
chances = []
for _ in range(3):
    chances.append(annealer.acceptance(annealer.temperature, jnp.array(4.0)))
    annealer.cool()
assert jnp.allclose(jnp.log(jnp.array(chances)), jnp.array([-1.0, -2.0, -4.0]))

import jax
import jax.numpy as jnp


def misfit(slowness, rays, times):
    return 0.5 * jnp.sum((rays @ slowness - times) ** 2)


class Inversion:
    def __init__(self, objective, rate):
        self.direction = jax.jit(jax.grad(objective, has_aux=True))
        self.rate = rate

    def solve(self, model, *data):
        for _ in range(20):
            model = model - self.rate * self.direction(model, *data)
        return model


slowness = Inversion(misfit, rate=0.5).solve(jnp.zeros(3), jnp.eye(3), jnp.array([1.0, 2.0, 3.0]))
assert jnp.allclose(slowness, jnp.array([1.0, 2.0, 3.0]), atol=1e-4)

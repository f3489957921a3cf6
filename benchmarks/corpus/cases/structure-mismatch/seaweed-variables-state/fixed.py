import flax.linen as nn
import jax
import jax.numpy as jnp
import optax


class Biomass(nn.Module):
    @nn.compact
    def __call__(self, light):
        return nn.Dense(1, kernel_init=nn.initializers.ones, name="growth")(light)[:, 0]


class Experiment:
    def __init__(self, light):
        self.model = Biomass()
        variables = self.model.init(jax.random.key(0), light)
        self.params = variables["params"]
        self.tx = optax.adam(0.1)
        self.opt_state = self.tx.init(variables["params"])

    def loss(self, params, light, mass):
        return jnp.mean((self.model.apply({"params": params}, light) - mass) ** 2)

    def step(self, light, mass):
        value, grads = jax.value_and_grad(self.loss)(self.params, light, mass)
        updates, self.opt_state = self.tx.update(grads, self.opt_state)
        self.params = optax.apply_updates(self.params, updates)
        return value


light = jnp.array([[1.0, 0.5], [0.2, 0.8]])
experiment = Experiment(light)
losses = [experiment.step(light, mass=jnp.array([3.0, 2.0])) for _ in range(3)]

assert jnp.allclose(losses[-1], 0.6836, atol=1e-3)

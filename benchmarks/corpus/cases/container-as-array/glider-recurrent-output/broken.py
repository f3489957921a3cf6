import flax.linen as nn
import jax
import jax.numpy as jnp


class Variometer(nn.Module):
    features: int

    def setup(self):
        self.memory = nn.RNN(nn.GRUCell(self.features), return_carry=True)
        self.readout = nn.Dense(1)

    def encode(self, pressure):
        return self.memory(pressure[..., None])

    def __call__(self, pressure):
        hidden = self.encode(pressure)
        return self.readout(jnp.tanh(hidden))[..., 0]


def constant_weights(model, example, value):
    shapes = jax.eval_shape(model.init, jax.random.key(0), example)
    return jax.tree.map(lambda leaf: jnp.full(leaf.shape, value), shapes)


model = Variometer(features=2)
flights = jnp.linspace(0.0, 1.0, 6).reshape(2, 1, 3)
variables = constant_weights(model, flights[0], value=0.3)
predict = jax.jit(model.apply)
climbs = [predict(variables, flight)[0] for flight in flights]

assert jnp.allclose(climbs[0], jnp.array([0.4111, 0.4886, 0.5443]), atol=1e-3)
assert jnp.allclose(climbs[1], jnp.array([0.4313, 0.5158, 0.5722]), atol=1e-3)

import flax.linen as nn
import jax
import jax.numpy as jnp

class DelayNet(nn.Module):
    def setup(self):
        self.first = nn.Dense(3, kernel_init=nn.initializers.ones)
        self.last = nn.Dense(1, kernel_init=nn.initializers.ones)

    def __call__(self, traffic):
        return self.last(nn.relu(self.first(traffic)))


traffic = jnp.ones((2, 2))
model = DelayNet()
variables = model.init(jax.random.key(0), traffic)
delays = model.apply(variables, traffic)
assert delays.tolist() == [[6.0], [6.0]]

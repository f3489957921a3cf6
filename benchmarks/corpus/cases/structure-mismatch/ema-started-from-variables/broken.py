import flax.linen as nn
import jax
import jax.numpy as jnp
import optax


class Shadow:
    def __init__(self, initial):
        self.average = initial

    def update(self, params):
        self.average = optax.incremental_update(params, self.average, 0.5)


model = nn.Dense(1, kernel_init=nn.initializers.ones)
variables = model.init(jax.random.key(0), jnp.ones(2))
params = variables["params"]
shadow = Shadow(variables)
for _ in range(2):
    params = jax.tree.map(lambda p: p + 4.0, params)
    shadow.update(params)
prediction = model.apply({"params": shadow.average}, jnp.ones(2))
assert prediction.tolist() == [17.0]

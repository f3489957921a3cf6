import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

model = nn.Dense(1, kernel_init=nn.initializers.zeros)
metre = jnp.array([[1.0, 2.0]])
variables = model.init(jax.random.key(0), metre)
optimiser = optax.sgd(0.5)


@jax.jit
def step(variables, state):
    grads = jax.grad(lambda p: model.apply({"params": p}, metre).sum())(variables["params"])
    updates, state = optimiser.update(grads, state)
    return optax.apply_updates(variables, updates), state


trained, _ = step(variables, optimiser.init(variables["params"]))
assert trained["kernel"].ravel().tolist() == [-0.5, -1.0]

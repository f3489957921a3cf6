import flax.linen as nn
import jax
import jax.numpy as jnp

model = nn.Dense(1, kernel_init=nn.initializers.ones)
answers = jnp.array([[1.0, 0.0], [1.0, 1.0]])


def penalty(variables):
    return sum(jnp.sum(jnp.square(leaf)) for leaf in jax.tree.leaves(variables))


def loss(variables):
    return model.apply(variables, answers).mean() + 0.5 * penalty(variables)


variables = model.init(jax.random.key(1), answers)
value, grads = jax.value_and_grad(loss)(variables)
assert value == 2.5
assert grads["params"]["kernel"].ravel().tolist() == [2.0, 1.5]

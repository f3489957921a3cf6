import equinox as eqx
import jax
import jax.numpy as jnp

@eqx.filter_value_and_grad
def error(net, point):
    return jnp.sum(net(point) ** 2)

net = eqx.nn.Linear(3, 2, key=jax.random.key(0))
value, grads = error(net=net, point=jnp.ones(3))
assert grads.weight.shape == (2, 3)

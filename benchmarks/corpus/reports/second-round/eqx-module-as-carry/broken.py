import equinox as eqx
import jax
import jax.numpy as jnp

net = eqx.nn.MLP(2, 1, 4, 1, activation=jax.nn.relu, key=jax.random.key(0))

def descend(net, point):
    loss, grads = eqx.filter_value_and_grad(lambda m: m(point)[0] ** 2)(net)
    return eqx.apply_updates(net, jax.tree.map(lambda g: -0.05 * g, grads)), loss

net, losses = jax.lax.scan(descend, net, jnp.ones((5, 2)))
assert losses[-1] < losses[0]

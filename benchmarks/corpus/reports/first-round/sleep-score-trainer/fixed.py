import equinox as eqx
import jax
import jax.numpy as jnp
import optax

model = eqx.nn.MLP(3, 3, 3, 1, key=jax.random.key(0))
optimizer = optax.adam(0.01)
state = optimizer.init(eqx.filter(model, eqx.is_array))


def error(net):
    return jnp.sum((net(jnp.ones(3)) - 8.0) ** 2)


@eqx.filter_jit
def learn(net, state):
    before, grads = eqx.filter_value_and_grad(error)(net)
    updates, state = optimizer.update(grads, state)
    return before, error(eqx.apply_updates(net, updates))


before, after = learn(model, state)
assert float(after) < float(before)

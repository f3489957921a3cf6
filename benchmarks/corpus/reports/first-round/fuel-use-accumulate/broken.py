import equinox as eqx
import jax
import jax.numpy as jnp
import optax

model = eqx.nn.MLP(2, 2, 2, 1, key=jax.random.key(0))
optimizer = optax.MultiSteps(optax.adamw(0.01), every_k_schedule=2)
state = optimizer.init(eqx.filter(model, eqx.is_array))


@eqx.filter_jit
def learn(model, state, trip):
    grads = eqx.filter_grad(lambda net: jnp.sum((net(trip) - 6.0) ** 2))(model)
    updates, state = optimizer.update(grads, state, model)
    return eqx.apply_updates(model, updates), state


trip = jnp.ones(2)
before = model(trip)
for _ in range(2):
    model, state = learn(model, state, trip)
assert int(state.gradient_step) == 1
assert sum(model(trip).tolist()) > sum(before.tolist())

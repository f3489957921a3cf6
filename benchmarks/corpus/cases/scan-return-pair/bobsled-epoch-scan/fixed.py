import jax
import jax.numpy as jnp
import optax


def loss(params, push, time):
    return jnp.mean((params["base"] - params["gain"] * push - time) ** 2)


def make_epoch(tx):
    def train_step(carry, batch):
        params, state = carry
        value, grads = jax.value_and_grad(loss)(params, *batch)
        updates, state = tx.update(grads, state)
        params = optax.apply_updates(params, updates)
        return (params, state), value

    @jax.jit
    def epoch(params, state, batches):
        return jax.lax.scan(train_step, (params, state), batches)

    return epoch


tx = optax.sgd(0.1, momentum=0.5)
params = {"base": jnp.array(5.0), "gain": jnp.array(0.0)}
state, epoch = tx.init(params), make_epoch(tx)
push = jnp.linspace(0.0, 1.0, 6).reshape(3, 2)
for _ in range(2):
    (params, state), losses = epoch(params, state, (push, 6.0 - push))

assert jnp.allclose(losses, jnp.array([0.308, 0.0107, 0.2059]), atol=1e-3)

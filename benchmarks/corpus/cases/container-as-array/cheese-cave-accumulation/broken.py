import jax
import jax.numpy as jnp
import optax


def loss(params, humidity, mass_loss):
    predicted = params["base"] + params["slope"] * humidity
    return jnp.mean(optax.huber_loss(predicted, mass_loss))


def accumulate(params, chunks):
    total = jax.tree.map(jnp.zeros_like, params)
    for chunk in chunks:
        grads = jax.grad(loss)(params, *chunk)
        total += grads
    return jax.tree.map(lambda g: g / len(chunks), total)


def make_step(tx):
    @jax.jit
    def step(params, state, chunks):
        updates, state = tx.update(accumulate(params, chunks), state)
        return optax.apply_updates(params, updates), state

    return step


tx = optax.sgd(0.3, momentum=0.5)
params = {"base": jnp.zeros(()), "slope": jnp.zeros(())}
state, step = tx.init(params), make_step(tx)
chunks = [(jnp.array([0.8, 0.9]), jnp.array([0.5, 0.3])), (jnp.array([0.7, 0.6]), jnp.array([0.6, 0.9]))]
for _ in range(3):
    params, state = step(params, state, chunks)

assert jnp.allclose(params["base"], 0.4534, atol=1e-3)

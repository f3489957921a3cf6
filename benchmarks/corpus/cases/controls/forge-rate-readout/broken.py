import jax
import jax.numpy as jnp
import optax

optimiser = optax.inject_hyperparams(optax.sgd)(learning_rate=0.25)


@jax.jit
def step(params, state):
    updates, state = optimiser.update(jax.grad(jnp.sum)(params), state, params)
    return optax.apply_updates(params, updates), state, state.hyperparams["lr"]


params = jnp.ones(2)
params, state, rate = step(params, optimiser.init(params))
assert rate == 0.25 and params.tolist() == [0.75, 0.75]

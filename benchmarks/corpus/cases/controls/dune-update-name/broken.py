import jax
import jax.numpy as jnp
import optax

optimiser = optax.chain(optax.add_decayed_weights(0.5), optax.sgd(0.25))


@jax.jit
def step(params, state):
    grads = jax.grad(lambda p: p["crest"] ** 2)(params)
    updates, state = optimiser.update(grads, state, params)
    return optax.apply_update(params, updates), state


params = {"crest": jnp.float32(4.0)}
params, state = step(params, optimiser.init(params))
assert params["crest"] == 1.5

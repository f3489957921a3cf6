import jax
import jax.numpy as jnp
import optax

tx = optax.sgd(0.1, momentum=0.9)


@jax.jit
def guarded_step(params, opt_state, grads):
    def accept():
        updates, new_state = tx.update(grads, opt_state)
        return optax.apply_updates(params, updates), new_state

    def reject():
        return params

    return jax.lax.cond(jnp.isfinite(grads["w"]).all(), accept, reject)


params = {"w": jnp.ones(2)}
params, state = guarded_step(params, tx.init(params), {"w": jnp.ones(2)})
params, state = guarded_step(params, state, {"w": jnp.array([jnp.nan, 1.0])})
assert jnp.allclose(params["w"], 0.9)

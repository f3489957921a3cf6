import jax
import jax.numpy as jnp
import optax


def fit(params, targets):
    tx = optax.sgd(0.25)

    def descend(carry, target):
        params, opt_state = carry
        loss, grads = jax.value_and_grad(lambda p: (p["mu"] - target) ** 2)(params)
        updates, opt_state = tx.update(grads, opt_state)
        params = optax.apply_updates(params, updates)
        return (params, opt_state), loss

    (params, _), losses = jax.lax.scan(descend, (params, tx.init(params)), targets)
    return params, losses


params, losses = fit({"mu": jnp.zeros(())}, jnp.full(3, 4.0))
assert losses.tolist() == [16.0, 4.0, 1.0]
assert params["mu"] == 3.5

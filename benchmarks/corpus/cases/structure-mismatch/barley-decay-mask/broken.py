import jax
import jax.numpy as jnp
import optax


def init_params():
    return {"weights": jnp.ones(2), "bias": jnp.ones(()), "scale": jnp.ones(())}


def make_optimiser(rate, decay):
    mask = {"weights": True, "bias": False}
    return optax.adamw(rate, weight_decay=decay, mask=mask)


def loss(params, soil, crop):
    predicted = params["scale"] * (soil @ params["weights"]) + params["bias"]
    return jnp.mean((predicted - crop) ** 2)


def train(params, tx, batches):
    state = tx.init(params)
    for soil, crop in batches:
        updates, state = tx.update(jax.grad(loss)(params, soil, crop), state, params=params)
        params = optax.apply_updates(params, updates)
    return params


batches = [(jnp.eye(2), jnp.array([3.0, 1.5]))] * 3
params = train(init_params(), make_optimiser(rate=0.1, decay=0.5), batches)

assert jnp.allclose(params["weights"], jnp.array([1.1379, 0.5717]), atol=1e-3)
assert jnp.allclose(params["scale"], 1.286, atol=1e-3)

import equinox as eqx
import jax.numpy as jnp
import optax

optim = optax.multi_transform(
    {"decay": optax.adamw(0.1, weight_decay=1.0), "plain": optax.sgd(0.1)},
    {"kernel": "decay", "offset": "plain"},
)


@eqx.filter_jit
def make_step(model, opt_state, x):
    grads = eqx.filter_grad(lambda m: jnp.sum(m["kernel"] * x) + m["offset"])(model)
    updates, opt_state = optim.update(grads, state=opt_state, params=model)
    return eqx.apply_updates(model, updates), opt_state


model = {"kernel": jnp.ones(2), "offset": jnp.zeros(())}
model, _ = make_step(model, optim.init(model), jnp.ones(2))
assert jnp.allclose(model["kernel"], 0.8, atol=1e-4)
assert jnp.allclose(model["offset"], -0.1)

import jax
import jax.numpy as jnp
import optax
from jax import lax

tx = optax.sgd(0.1, momentum=0.9)


def loss(params, logs, warmth):
    return jnp.mean((params["per_log"] * logs - warmth) ** 2)


def apply(params, state, grads):
    updates, state = tx.update(grads, state)
    return optax.apply_updates(params, updates), state


def skip(params, state, grads):
    return params


@jax.jit
def step(params, state, **batch):
    value, grads = jax.value_and_grad(loss)(params, **batch)
    return lax.cond(jnp.isfinite(value), apply, skip, params, state, grads)


params = {"per_log": jnp.ones(())}
state = tx.init(params)
for warmth in ([3.0, 6.0], [jnp.nan, 5.0], [3.2, 5.8]):
    params, state = step(params, state, logs=jnp.array([1.0, 2.0]), warmth=jnp.array(warmth))

assert jnp.allclose(params["per_log"], 3.38, atol=1e-3)

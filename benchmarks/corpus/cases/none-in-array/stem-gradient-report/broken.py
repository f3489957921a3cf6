import jax
import jax.numpy as jnp
import optax

optimiser = optax.sgd(0.25)
FROZEN = {"stem"}


def layer_norm(name, grad):
    if name in FROZEN:
        return None
    return jnp.linalg.norm(grad)


@jax.jit
def step(params, state):
    grads = jax.grad(lambda p: jnp.sum(p["head"] ** 2))(params)
    norms = [layer_norm(name, grad) for name, grad in grads.items()]
    updates, state = optimiser.update(grads, state)
    return optax.apply_updates(params, updates), jnp.stack(norms)


params = {"head": jnp.array([3.0, 4.0]), "stem": jnp.ones(2)}
params, report = step(params, optimiser.init(params))
assert report.tolist() == [10.0, 0.0]
assert params["head"].tolist() == [1.5, 2.0]

import haiku as hk
import jax
import jax.numpy as jnp


@hk.without_apply_rng
@hk.transform
def demand(features):
    return hk.Linear(1, w_init=hk.initializers.Constant(0.1))(features)[0]


def example_loss(params, features, sold):
    return (demand.apply(params, features) - sold) ** 2


def private_grads(params, features, sold, limit):
    each = jax.vmap(jax.grad(example_loss), in_axes=(None, 0, 0))(params, features, sold)
    return jax.tree.map(lambda g: jnp.clip(g, -limit, limit).mean(axis=0), each)


@jax.jit
def step(params, features, sold):
    grads = private_grads(params, features, sold, limit=1.0)
    return jax.tree.map(lambda p, g: p - 0.2 * g, params, grads)


features = jnp.array([[1.0, 0.0], [0.5, 1.0], [0.0, 2.0]])
params = demand.init(jax.random.key(0), features[0])
for _ in range(4):
    params = step(params, features, sold=jnp.array([1.0, 2.0, 3.0]))

assert jnp.allclose(params["linear"]["w"][:, 0], jnp.array([0.5075, 0.6333]), atol=1e-3)

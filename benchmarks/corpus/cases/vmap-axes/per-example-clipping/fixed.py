import flax.linen as nn
import jax
import jax.numpy as jnp

model = nn.Dense(1, kernel_init=nn.initializers.ones)


def example_loss(params, x, y):
    return jnp.sum((model.apply(params, x) - y) ** 2)


def clipped_mean(params, xs, ys, bound):
    grads = jax.vmap(jax.grad(example_loss), in_axes=(None, 0, 0))(params, xs, ys)
    return jax.tree.map(lambda g: jnp.clip(g, -bound, bound).mean(0), grads)


xs, ys = jnp.ones((6, 3)), jnp.zeros(6)
params = model.init(jax.random.key(0), xs[0])
update = clipped_mean(params, xs, ys, bound=1.5)
assert jnp.allclose(update["params"]["kernel"], 1.5)

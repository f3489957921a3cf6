import haiku as hk
import jax
import jax.numpy as jnp


def funnel(x):
    sizes = [2, 8, 4]
    ordered = sorted(sizes, reverse=True)
    for size in ordered:
        x = hk.Linear(size, w_init=jnp.ones)(x)
    return x


net = hk.transform(funnel)
x = jnp.ones((1, 1))
params = net.init(jax.random.key(0), x)
out = net.apply(params, None, x)
assert out.tolist() == [[32.0, 32.0]]

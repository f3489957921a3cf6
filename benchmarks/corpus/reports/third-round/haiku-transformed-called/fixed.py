import haiku as hk
import jax
import jax.numpy as jnp

drift = hk.without_apply_rng(hk.transform(lambda y: hk.nets.MLP([4, 2])(y)))
start = jnp.ones(2)
weights = drift.init(jax.random.key(0), start)

def euler(y, dt):
    return y + dt * drift.apply(weights, y)

assert euler(start, 0.1).shape == (2,)

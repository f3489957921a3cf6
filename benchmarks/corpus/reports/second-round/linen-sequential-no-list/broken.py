import flax.linen as nn
import jax
import jax.numpy as jnp

def make_head(classes):
    return nn.Sequential(nn.Dense(classes), nn.softmax)

head = make_head(3)
features = jnp.ones((2, 5))
chances = head.apply(head.init(jax.random.key(0), features), features)
assert jnp.allclose(chances.sum(-1), 1.0)

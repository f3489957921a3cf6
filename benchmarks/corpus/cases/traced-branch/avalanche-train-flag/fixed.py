from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp


class Risk(nn.Module):
    margin: float

    @nn.compact
    def __call__(self, snowpack, training):
        score = nn.Dense(1, kernel_init=nn.initializers.ones)(snowpack)[:, 0]
        if not training:
            score = score + self.margin
        return nn.sigmoid(score)


model = Risk(margin=0.5)


@partial(jax.jit, static_argnames="training")
def forward(variables, snowpack, training):
    return model.apply(variables, snowpack, training=training)


def caution(variables, snowpack):
    fitted = forward(variables, snowpack, training=True)
    published = forward(variables, snowpack, training=False)
    return published - fitted


snowpack = jnp.array([[0.2, -1.0], [0.9, 0.4]])
variables = model.init(jax.random.key(0), snowpack, training=True)
extra = caution(variables, snowpack)

assert jnp.allclose(extra, jnp.array([0.1155, 0.0723]), atol=1e-3)

import flax.linen as nn
import jax
import jax.numpy as jnp


class ResidueHead(nn.Module):
    @nn.compact
    def __call__(self, x, training):
        x = nn.Dense(2, kernel_init=nn.initializers.ones)(x)
        if training:
            x = nn.Dropout(0.5, deterministic=False)(x)
        return x


model = ResidueHead()
features = jnp.ones((4, 3))
variables = model.init(jax.random.key(0), features, training=False)


def predict(variables, x, *, training):
    return model.apply(variables, x, training, rngs={"dropout": jax.random.key(1)})


fast_predict = jax.jit(predict)
logits = fast_predict(variables, features, training=False)
assert jnp.allclose(logits, 3.0)

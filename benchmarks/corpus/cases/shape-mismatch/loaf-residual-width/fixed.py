import flax.linen as nn
import jax
import jax.numpy as jnp


class Block(nn.Module):
    hidden: int

    @nn.compact
    def __call__(self, x):
        init = nn.initializers.constant(0.1)
        inner = nn.relu(nn.Dense(self.hidden, kernel_init=init)(x))
        return x + nn.Dense(x.shape[-1], kernel_init=init)(inner)


class Crumb(nn.Module):
    widths: tuple

    @nn.compact
    def __call__(self, dough):
        for width in self.widths:
            dough = Block(hidden=width)(dough)
        return dough.mean(axis=-1)


def predict(widths, dough):
    model = Crumb(widths)
    return model.apply(model.init(jax.random.key(0), dough), dough)


dough = jnp.array([[0.7, 0.02, 1.0], [0.6, 0.01, 2.0]])
shallow, deep = predict((3,), dough), predict((3, 4), dough)

assert jnp.allclose(shallow, jnp.array([0.6249, 0.9483]), atol=1e-3)
assert jnp.allclose(deep, jnp.array([0.6999, 1.0621]), atol=1e-3)

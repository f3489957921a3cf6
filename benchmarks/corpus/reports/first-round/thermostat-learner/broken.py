import jax
import jax.numpy as jnp
import optax
from flax import nnx

model = nnx.Linear(2, 1, kernel_init=nnx.initializers.zeros, rngs=nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)


@jax.jit
def learn(weather, setting):
    def error(m):
        return jnp.mean((m(weather) - setting) ** 2)

    loss, grads = nnx.value_and_grad(error)(model)
    optimizer.update(model, grads)
    return loss


loss = learn(jnp.ones((4, 2)), jnp.full((4, 1), 20.0))
assert float(loss) == 400.0
assert jnp.allclose(model.bias[...], 4.0)

from flax import linen as nn
import jax
import jax.numpy as jnp

model = nn.Dense(1, use_bias=False, kernel_init=nn.initializers.ones)


def objective(params, x, y):
    error = model.apply(params, x)[:, 0] - y
    loss = jnp.mean(error**2)
    metrics = {"mae": jnp.abs(error).mean()}
    return loss, metrics


x, y = jnp.array([[1.0], [2.0]]), jnp.array([3.0, 6.0])
params = model.init(jax.random.key(0), x)
(loss, metrics), grads = jax.value_and_grad(objective, has_aux=True)(params, x, y)
assert loss == 10.0 and metrics["mae"] == 3.0
assert grads["params"]["kernel"].item() == -10.0

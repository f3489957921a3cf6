import flax.linen as nn
import jax
import jax.numpy as jnp

norm = nn.BatchNorm(use_running_average=False, momentum=0.5)


@jax.jit
def train_step(variables, x):
    def loss_fn(params):
        y, updated = norm.apply({**variables, "params": params}, x, mutable=["batch_stats"])
        return jnp.mean(y**2), updated

    (loss, updated), grads = jax.value_and_grad(loss_fn)(variables["params"])
    return loss, updated, grads


x = jnp.array([[1.0], [3.0]])
loss, updated, grads = train_step(norm.init(jax.random.key(0), x), x)
assert jnp.allclose(loss, 1.0, atol=1e-3)
assert jnp.allclose(updated["batch_stats"]["mean"], 1.0)

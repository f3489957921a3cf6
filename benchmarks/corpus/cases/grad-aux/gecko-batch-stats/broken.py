import flax.linen as nn
import jax
import jax.numpy as jnp


class Grip(nn.Module):
    @nn.compact
    def __call__(self, toes):
        scaled = nn.BatchNorm(use_running_average=False, momentum=0.5, name="norm")(toes)
        return nn.Dense(1, kernel_init=nn.initializers.ones)(scaled)[:, 0]


@jax.jit
def train_step(variables, toes, force):
    def loss_fn(params):
        predicted, stats = Grip().apply({**variables, "params": params}, toes, mutable=["batch_stats"])
        return jnp.mean((predicted - force) ** 2), stats

    (loss, stats), grads = jax.value_and_grad(loss_fn)(variables["params"])
    params = jax.tree.map(lambda p, g: p - 0.05 * g, variables["params"], grads)
    return {"params": params, **stats}, loss


toes = jnp.array([[1.0, 2.0], [3.0, 1.0], [2.0, 6.0]])
variables = Grip().init(jax.random.key(0), toes)
for _ in range(3):
    variables, loss = train_step(variables, toes, force=jnp.array([0.5, 1.0, 2.0]))

assert jnp.allclose(loss, 0.6405, atol=1e-3)
assert jnp.allclose(variables["batch_stats"]["norm"]["mean"], jnp.array([1.75, 2.625]), atol=1e-3)

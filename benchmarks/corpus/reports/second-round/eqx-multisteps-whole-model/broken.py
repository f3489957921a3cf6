import equinox as eqx
import jax
import jax.numpy as jnp
import optax

net = eqx.nn.MLP(3, 1, 4, 1, key=jax.random.key(0))
accumulate = optax.MultiSteps(optax.adamw(0.01), every_k_schedule=2)
progress = accumulate.init(eqx.filter(net, eqx.is_array))

@eqx.filter_jit
def train(net, progress, rows):
    grads = eqx.filter_grad(lambda m: jnp.mean(jax.vmap(m)(rows) ** 2))(net)
    steps, progress = accumulate.update(grads, progress, net)
    return eqx.apply_updates(net, steps), progress

net, progress = train(net, progress, jnp.ones((4, 3)))
assert progress.mini_step == 1

import equinox as eqx
import jax
import jax.numpy as jnp
import optax

optimiser = optax.adamw(0.05, weight_decay=1e-3)


def error(net, rain, harvest):
    return optax.l2_loss(jax.vmap(net)(rain), harvest).mean()


@eqx.filter_jit
def improve(net, state, rain, harvest):
    slope = eqx.filter_grad(error)(net, rain, harvest)
    change, state = optimiser.update(slope, state, eqx.filter(net, eqx.is_inexact_array))
    return eqx.apply_updates(net, change), state


rain = jnp.linspace(0.0, 1.0, 10)[:, None]
harvest = 1.0 + 2.0 * rain[:, 0]
net = eqx.nn.MLP(1, "scalar", 8, 1, key=jax.random.key(1))
state = optimiser.init(eqx.filter(net, eqx.is_inexact_array))
for _ in range(150):
    net, state = improve(net, state, rain, harvest)

assert float(error(net, rain, harvest)) < 0.02

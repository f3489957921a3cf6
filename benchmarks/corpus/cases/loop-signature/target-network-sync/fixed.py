import jax
import jax.numpy as jnp
import optax


def blend(online, target):
    return optax.incremental_update(online, target, step_size=0.5)


def hold(online, target):
    return target


@jax.jit
def maybe_sync(step, nets):
    return jax.lax.cond(step % 2 == 0, blend, hold, nets["online"], nets["target"])


nets = {"online": {"w": jnp.ones(3)}, "target": {"w": jnp.zeros(3)}}
for step in range(4):
    nets["target"] = maybe_sync(step, nets)
assert jnp.allclose(nets["target"]["w"], 0.75)

import jax
import jax.numpy as jnp
import optax
from flax.core import freeze


def restore():
    return freeze({"encoder": {"kernel": jnp.full((2, 2), 4.0)}, "offset": jnp.ones(2)})


params = restore()
decayed = freeze({"encoder": True, "offset": False})
tx = optax.chain(optax.masked(optax.add_decayed_weights(0.5), decayed), optax.sgd(1.0))
state = tx.init(params)

idle = jax.tree.map(jnp.zeros_like, params)
updates, state = tx.update(idle, state, params)
params = optax.apply_updates(params, updates)

assert jnp.allclose(params["encoder"]["kernel"], 2.0)
assert jnp.allclose(params["offset"], 1.0)

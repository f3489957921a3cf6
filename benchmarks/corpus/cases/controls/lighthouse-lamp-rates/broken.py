import jax
import jax.numpy as jnp

RATES = {"lamp": 0.5, "lense": 0.25}


@jax.jit
def descend(params, grads):
    def update(path, value, grad):
        return value - RATES[path[-1].key] * grad

    return jax.tree_util.tree_map_with_path(update, params, grads)


params = {"lamp": jnp.float32(2.0), "lens": jnp.float32(1.0)}
new = descend(params, jax.tree.map(jnp.ones_like, params))
assert new["lamp"] == 1.5 and new["lens"] == 0.75

import equinox as eqx
import jax
import jax.numpy as jnp


class KeyCache(eqx.Module):
    keys: jax.Array
    pos: jax.Array

    def append(self, new):
        n = new.shape[0]
        keys = jax.lax.dynamic_update_slice_in_dim(self.keys, new, self.pos, 0)
        return KeyCache(keys, self.pos + n)


@eqx.filter_jit
def prefill(cache, chunk):
    return cache.append(2.0 * chunk)


cache = prefill(KeyCache(jnp.zeros((5, 2)), jnp.array(1)), jnp.ones((2, 2)))
assert cache.keys[:, 0].tolist() == [0.0, 2.0, 2.0, 0.0, 0.0]
assert cache.pos == 3

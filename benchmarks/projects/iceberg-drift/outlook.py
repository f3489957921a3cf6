"""Where will the berg be once the radar has lost it?"""
import jax
import jax.numpy as jnp

from drift import advance


def coast(berg, wind, key):
    def hour(i, b):
        return advance(b, wind[i], jax.random.fold_in(key, i))

    return jax.lax.fori_loop(0, len(wind), hour, berg).pos


@jax.jit
def forecast(cloud, wind, key):
    w = jnp.exp(cloud.log_w)
    keys = jax.random.split(key, len(w))
    ends = jax.vmap(coast, in_axes=(0, None, 0))(cloud.bergs, wind, keys)
    centre = w @ ends
    spread = jnp.sqrt(w @ jnp.sum((ends - centre) ** 2, axis=-1))
    return centre, spread

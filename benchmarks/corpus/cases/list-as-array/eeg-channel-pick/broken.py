import jax
import jax.numpy as jnp

MONTAGE = {"frontal": [0, 1], "occipital": [2, 4]}


def region_power(epoch, region):
    channels = MONTAGE[region]
    return jnp.mean(epoch[channels] ** 2)


def ratio(epoch):
    return region_power(epoch, "occipital") / region_power(epoch, "frontal")


epochs = jnp.tile(jnp.array([1.0, 1.0, 2.0, 9.0, 4.0])[:, None], (2, 1, 3))
ratios = jax.lax.map(ratio, epochs)
assert jnp.allclose(ratios, 10.0)

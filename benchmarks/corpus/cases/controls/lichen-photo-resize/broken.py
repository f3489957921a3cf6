import jax
import jax.numpy as jnp

OPTIONS = {"zoom": 2, "method": "closest"}


def enlarge(photo):
    shape = tuple(side * OPTIONS["zoom"] for side in photo.shape)
    return jax.image.resize(photo, shape, method=OPTIONS["method"])


photos = jnp.arange(8.0).reshape(2, 2, 2)
large = jax.vmap(enlarge)(photos)
assert large.shape == (2, 4, 4)
assert large[1, 3, 3] == 7.0

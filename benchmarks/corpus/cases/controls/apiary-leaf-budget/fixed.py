import jax
import jax.numpy as jnp


def pack(tree, limit_bytes):
    def convert(leaf):
        if leaf.size * 2 > limit_bytes:
            raise ValueError(f"leaf of shape {leaf.shape} and dtype {leaf.dtype} is over the size limit")
        return leaf.astype(jnp.float16)

    return jax.tree.map(convert, tree)


frames = {"brood": jnp.ones((8, 8)), "honey": jnp.ones(8)}
packed = pack(frames, limit_bytes=4 * 1024)
assert packed["brood"].dtype == jnp.float16

import jax
import jax.numpy as jnp
from flax import linen


class BagOfWords(linen.Module):
    @linen.compact
    def __call__(self, ids):
        table = linen.Embed(5, 2, embedding_init=linen.initializers.ones, name="words")
        return table(ids).sum(axis=0)


def clear_padding(variables, pad_id=0):
    words = variables["params"]["words"]
    words["embedding"] = words["embedding"].at[pad_id].set(0.0)
    return variables


ids = jnp.array([3, 1, 0, 0])
variables = clear_padding(BagOfWords().init(jax.random.key(0), ids))
assert BagOfWords().apply(variables, ids).tolist() == [2.0, 2.0]

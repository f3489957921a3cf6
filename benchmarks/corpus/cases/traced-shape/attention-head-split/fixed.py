import equinox as eqx
import jax
import jax.numpy as jnp


class HeadPool(eqx.Module):
    gain: jax.Array
    heads: int = eqx.field(static=True)

    def __call__(self, tokens):
        split = (tokens * self.gain).reshape(tokens.shape[0], self.heads, -1)
        return split.mean(-1)


@jax.jit
def encode(model, batch):
    return jax.vmap(model)(batch)


pooled = encode(HeadPool(jnp.arange(4.0), heads=2), jnp.ones((3, 5, 4)))
assert pooled.shape == (3, 5, 2)
assert jnp.allclose(pooled[0, 0], jnp.array([0.5, 2.5]))

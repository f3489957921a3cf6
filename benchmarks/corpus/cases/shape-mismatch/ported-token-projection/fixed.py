import equinox as eqx
import jax
import jax.numpy as jnp


class QueryHeads(eqx.Module):
    project: eqx.nn.Linear
    heads: int = eqx.field(static=True)

    def __call__(self, tokens):
        batch, length, _ = tokens.shape
        queries = jax.vmap(jax.vmap(self.project))(tokens)
        return queries.reshape(batch, length, self.heads, -1)


layer = QueryHeads(eqx.nn.Linear(6, 12, use_bias=False, key=jax.random.key(0)), heads=3)
tokens = jnp.linspace(0.0, 1.0, 60).reshape(2, 5, 6)
queries = layer(tokens)

assert queries.shape == (2, 5, 3, 4)
assert jnp.allclose(queries[1, 2].ravel(), layer.project.weight @ tokens[1, 2], atol=1e-5)

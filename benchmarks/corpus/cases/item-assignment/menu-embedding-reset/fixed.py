import flax.linen as nn
import jax
import jax.numpy as jnp


class Dish(nn.Module):
    ingredients: int

    @nn.compact
    def __call__(self, ids):
        embed = nn.Embed(self.ingredients, 2, embedding_init=nn.initializers.ones, name="pantry")
        return embed(ids).sum(axis=(-1, -2))


def clear_padding(params, pad_id=0):
    table = params["pantry"]["embedding"]
    table = table.at[pad_id].set(0.0)
    return {"pantry": {"embedding": table}}


def loss(params, ids, price):
    return jnp.mean((model.apply({"params": params}, ids) - price) ** 2)


model = Dish(ingredients=4)
ids, price = jnp.array([[1, 2, 0], [3, 0, 0]]), jnp.array([7.0, 3.0])
params = model.init(jax.random.key(0), ids)["params"]
for _ in range(4):
    grads = jax.grad(loss)(params, ids, price)
    params = clear_padding(jax.tree.map(lambda p, g: p - 0.1 * g, params, grads))

assert jnp.allclose(params["pantry"]["embedding"][:, 0], jnp.array([0.0, 1.6096, 1.6096, 1.0904]), atol=1e-3)

import jax
import jax.numpy as jnp


def interpolator(table, spacing):
    def lookup(depth):
        cell = jnp.floor(depth / spacing)
        weight = depth / spacing - cell
        return (1 - weight) * table[cell] + weight * table[cell + 1]

    return lookup


opacity = interpolator(jnp.array([0.0, 2.0, 6.0, 7.0]), spacing=0.5)
values, slopes = jax.vmap(jax.value_and_grad(opacity))(jnp.array([0.25, 0.75]))
assert values.tolist() == [1.0, 4.0]
assert slopes.tolist() == [4.0, 8.0]

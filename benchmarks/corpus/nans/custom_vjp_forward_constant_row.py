"""A custom_vjp normaliser divides by the range of a row that is constant."""
import jax
import jax.numpy as jnp

def stretch(row):
    span = row.max() - row.min()
    return (row - row.min()) / span  # culprit

@jax.custom_vjp
def straight_through(row):
    return stretch(row)

straight_through.defvjp(lambda row: (stretch(row), None), lambda _, g: (g,))

def loss(rows):
    return jnp.sum(jax.vmap(straight_through)(rows) ** 2)

function = jax.jit(jax.value_and_grad(loss))
args = (jnp.array([[1.0, 2.0, 4.0], [3.0, 3.0, 3.0]]),)

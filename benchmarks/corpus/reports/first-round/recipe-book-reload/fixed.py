import os
import tempfile

import equinox as eqx
import jax
import jax.numpy as jnp


class Recipes(eqx.Module):
    grams: jax.Array
    servings: jax.Array


book = Recipes(jnp.array([[200.0, 50.0, 5.0], [300.0, 80.0, 2.0]]), jnp.array(4))
with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "book.eqx")
    eqx.tree_serialise_leaves(path, book)
    blank = Recipes(jnp.empty((2, 3)), jnp.array(0))
    loaded = eqx.tree_deserialise_leaves(path, blank)
assert loaded.grams.tolist() == book.grams.tolist()
assert int(loaded.servings) == 4

import json
import jax
import jax.numpy as jnp

FORCE_FIELD = '{"bond": {"k": 300.0, "r0": 1.5}, "wall": {"height": 0.25}}'


def potential(field, lengths):
    stretch = lengths - field["bond"]["r0"]
    return 0.5 * field["bond"]["k"] * jnp.sum(stretch**2) + field["wall"]["height"]


def sensitivities(text, lengths):
    field = jax.tree.map(jnp.asarray, json.loads(text))
    return jax.jit(jax.grad(potential))(field, lengths)


slopes = sensitivities(FORCE_FIELD, jnp.array([1.0, 2.5]))
assert jnp.allclose(slopes["bond"]["k"], 0.625)
assert jnp.allclose(slopes["bond"]["r0"], -150.0)

import tempfile
import jax.numpy as jnp
import orbax.checkpoint as ocp

def make_weights(stacked):
    if stacked:
        return {"blocks": jnp.ones((2, 3, 3))}
    return {f"block_{i}": jnp.ones((3, 3)) for i in range(2)}

with tempfile.TemporaryDirectory() as folder, ocp.StandardCheckpointer() as store:
    store.save(f"{folder}/run", make_weights(stacked=True))
    store.wait_until_finished()
    weights = store.restore(f"{folder}/run", make_weights(stacked=True))
assert weights["blocks"].shape == (2, 3, 3)

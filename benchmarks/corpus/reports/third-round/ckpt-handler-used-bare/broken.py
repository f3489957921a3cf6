import tempfile
import jax.numpy as jnp
import orbax.checkpoint as ocp
from etils import epath

scores = {"best": jnp.arange(3.0)}
with tempfile.TemporaryDirectory() as folder:
    place = epath.Path(folder) / "scores"
    store = ocp.StandardCheckpointHandler()
    store.save(place, args=ocp.args.StandardSave(scores))
    loaded = store.restore(place, args=ocp.args.StandardRestore(scores))
assert loaded["best"].tolist() == [0.0, 1.0, 2.0]

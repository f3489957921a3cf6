import os
import tempfile

import jax.numpy as jnp
import orbax.checkpoint as ocp

os.chdir(tempfile.mkdtemp())
club = {"ratings": jnp.array([1500.0, 1620.0, 1480.0])}
folder = os.path.abspath("season")
checkpointer = ocp.PyTreeCheckpointer()
checkpointer.save(folder, club)
loaded = checkpointer.restore(folder)
assert loaded["ratings"].tolist() == [1500.0, 1620.0, 1480.0]

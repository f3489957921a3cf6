import pytest

SETUP = """
import os, tempfile
import orbax.checkpoint as ocp
x = jnp.ones((2, 3))
"""

# The cause, the program, a phrase of its report and, if it has no patch, the advised edit.
FAULTS = {
    "relative": (
        "checkpoint-path",
        """
folder = 'saved'
ocp.PyTreeCheckpointer().save(folder, {'w': x})
""",
        "the relative path 'saved'",
        None,
    ),
    "exists": (
        "checkpoint-path",
        """
ocp.PyTreeCheckpointer().save(tempfile.mkdtemp(dir=os.getcwd()), {'w': x})
""",
        "force=True",
        ("x})", "x}, force=True)"),
    ),
    "parent": (
        "checkpoint-path",
        """
d = tempfile.mkdtemp(dir=os.getcwd())
with ocp.CheckpointManager(d) as m: m.save(1, args=ocp.args.StandardSave({'w': x}))
target = {'w': x}
ocp.StandardCheckpointer().restore(d, target)
""",
        "checkpoints in 1 subfolder",
        ("restore(d,", "restore(os.path.join(d, '1/default'),"),
    ),
    "other keys": (
        "checkpoint-mismatch",
        """
c = ocp.StandardCheckpointer(); d = tempfile.mkdtemp(dir=os.getcwd()) + '/a'; c.save(d, {'l': {'w': x, 'b': x}}); c.wait_until_finished()
target = {'l': {'w': x, 'bias': x}}
c.restore(d, target)
""",
        "target['l']['bias'] is in the model",
        ("'bias'", "'b'"),
    ),
    "other shape": (
        "checkpoint-mismatch",
        """
c = ocp.StandardCheckpointer(); d = tempfile.mkdtemp(dir=os.getcwd()) + '/a'; c.save(d, {'l': {'w': x, 'b': x}}); c.wait_until_finished()
target = {'l': {'w': x.T, 'b': x}}
c.restore(d, target)
""",
        "target['l']['w'] is of shape (3, 2)",
        ("x.T", "x"),
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_fix_works(name, mended):
    cause, program, said, edit = FAULTS[name]
    mended(SETUP + program, cause, said, edit)

import textwrap

import pytest
from inline_snapshot import snapshot

SETUP = """\
table, column = jnp.ones((3, 4)), jnp.ones(3)
key = jax.random.key(0)
"""


def test_report(run):
    outcome = run("""
        @jax.jit
        def weigh(scores, weights):
            return scores * weights
        per_row = jnp.ones(3)
        weigh(jnp.ones((3, 4)), per_row)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [shape-mismatch]: `scores` has shape (3, 4) and `weights` has shape
  (3,), which do not broadcast. Axes are matched from the right, where 4 meets
  3.
 --> main.py:7
  |
7 |     return scores * weights
  |            ^^^^^^^^^^^^^^^^
   weights is passed in as `per_row` (main.py:9)

the 4 is the last axis of `scores`
 --> main.py:9
9 | weigh(jnp.ones((3, 4)), per_row)
  |                    ^

`weights` gets its one axis from
 --> main.py:8
8 | per_row = jnp.ones(3)
  |           ^^^^^^^^^^^ shape (3,)

fix: give `weights` a new axis, so that its shape is (3, 1).
    weights[:, None]
more: jaxexplain show shape-mismatch\
""")


@pytest.mark.parametrize(
    ("program", "repair"),
    [
        ("table - table.mean(axis=1)", "keepdims=True"),
        ("table.reshape(2, 4)", "reshape(-1, 4)"),
        ("table.reshape(len(table) * 2 / 3, 6)", "// 3"),
        ("jnp.concatenate([table, jnp.ones((3, 2))])", "axis=1"),
        ("column.sum(axis=1)", "axis=-1"),
        (
            """
            import equinox as eqx
            layer = eqx.nn.Linear(4, 2, key=key)
            eqx.filter_jit(lambda model, x: model(x))(layer, table)
            """,
            "jax.vmap(model)(x)",
        ),
    ],
)
def test_the_patch_repairs(run, program, repair):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "shape-mismatch"
    assert repair in outcome.repaired()


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("table + table.T * 2", "transpose"),
        ("jnp.where(column > 0, table, 0)", "(column > 0)[:, None]"),
        ('jnp.einsum("ij,j->i", table, column)', '"ji,j->i"'),
        ("table.at[:, :2].set(column)", "column[:, None]"),
        ("table @ jnp.ones((5, 6))", "change the 5 to 4"),
        ("jnp.linalg.inv(table)", "(3, 4)"),
        ("jnp.dot(table, jnp.ones((5, 4)))", "4)).T"),
        ('jax.tree.map(jnp.add, {"w": table}, {"w": column})', "['w']"),
        (
            """
            import chex
            chex.assert_shape(table, (4, 3))
            """,
            "table.T",
        ),
        (
            """
            import flax.linen as nn
            layer = nn.Dense(2)
            layer.apply(layer.init(key, column), table)
            """,
            "`kernel` has shape (3, 2)",
        ),
        (
            """
            from flax import nnx
            nnx.Linear(5, 2, rngs=nnx.Rngs(0))(table)
            """,
            "set `in_features` to 4",
        ),
    ],
)
def test_unknown_intent_gets_advice_only(run, program, words):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "shape-mismatch"
    assert words in " ".join(outcome.report.split())
    assert not any(fix.diff for fix in outcome.diagnosis.fixes[:1])


@pytest.mark.parametrize(
    "program",
    [
        "np.ones(3) + np.ones(4)",
        "rows, columns, depth = table.shape",
        "jnp.sum(table, axes=0)",
        "jnp.stack([column, jnp.ones(4)])",
    ],
)
def test_near_misses(run, program):
    assert run(SETUP + textwrap.dedent(program)).cause != "shape-mismatch"

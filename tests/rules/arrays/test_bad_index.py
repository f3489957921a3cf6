import textwrap

import pytest
from inline_snapshot import snapshot

SETUP = """\
table, column = jnp.ones((3, 4)), jnp.ones(3)
"""


def test_report(run):
    outcome = run("""
        @jax.jit
        def lookup(heights, x):
            cell = jnp.floor(x)
            return heights[cell]
        lookup(jnp.ones(4), 1.5)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [bad-index]: `cell` is float32, and an index into `heights` has to
  be an integer, even where the float is a whole number.
 --> main.py:8
  |
8 |     return heights[cell]
  |                    ^^^^

`cell` gets its dtype from
 --> main.py:9
9 | lookup(jnp.ones(4), 1.5)
  |                     ^^^

fix: convert it to integers. That cuts off any fraction, so round it first if
  need be. (check it)
  -     return heights[cell]
  +     return heights[cell.astype(int)]
  check that it holds whole numbers: any fraction is cut off.
more: jaxexplain show bad-index\
""")


@pytest.mark.parametrize(
    ("program", "repair"),
    [
        ("table[[0, 1]]", "jnp.array([0, 1])"),
        ("table.at[[0, 1]].set(0)", "jnp.array([0, 1])"),
        (
            """
            half = len(table) / 2
            table[:half]
            """,
            "// 2",
        ),
        ("jnp.take(table, column)", "column.astype(int)"),
        ("jax.vmap(lambda row: row[:, 0])(table)", "row[0]"),
        ("table[jnp.ones(4) > 0]", "table[:, jnp"),
    ],
)
def test_the_patch_repairs(run, program, repair):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "bad-index"
    assert repair in outcome.repaired()


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("table[0, 0, 0]", "at most 2 indices"),
        ('table["w"]', "not by name"),
    ],
)
def test_unknown_intent_gets_advice_only(run, program, words):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "bad-index"
    assert words in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


@pytest.mark.parametrize(
    "program", ["list(range(2))[1.0]", "np.ones(3)[1.0]", "jax.jit(lambda n: column[:n])(2)"]
)
def test_near_misses(run, program):
    assert run(SETUP + textwrap.dedent(program)).cause != "bad-index"


@pytest.mark.parametrize("use", ["column[{}]", "table.at[{}, 0].set(0)", "jnp.take(column, {})"])
@pytest.mark.parametrize(
    ("labels", "repair"),
    [
        ('frame["site"].values', "codes"),
        ('frame["site"]', "pd.Categorical(site).codes"),
        ('frame["site"].astype("category")', "pd.Categorical(site).codes"),
        ('frame["site"].to_numpy()', "np.unique(site, return_inverse=True)[1]"),
        ('np.array(["a", "b"])', "np.unique(site, return_inverse=True)[1]"),
        ('np.array(["2", "0"])', ".astype(int)"),
    ],
)
def test_strings_are_given_codes(run, labels, repair, use):
    frame = 'import pandas as pd\nframe = pd.DataFrame({"site": list("aabb")}, dtype="string")'
    outcome = run(f"{SETUP}{frame}\nsite = {labels}\n{use.format('site')}")
    assert outcome.cause == "bad-index"
    assert "`site` holds strings" in outcome.diagnosis.message
    assert repair in outcome.repaired()

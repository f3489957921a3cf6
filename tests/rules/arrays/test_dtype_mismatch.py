import textwrap

import pytest
from inline_snapshot import snapshot

SETUP = """\
x, counts = jnp.ones(3), jnp.arange(3)
"""


def test_report(run):
    outcome = run("""
        open_days = jnp.ones(3)
        sunny = jnp.array([True, False, True])
        good = open_days & sunny
    """)
    assert outcome.report == snapshot("""\
jaxexplain [dtype-mismatch]: `open_days` is float32, and bitwise operators take
  only booleans and integers.
 --> main.py:7
  |
7 | good = open_days & sunny
  |        ^^^^^^^^^^^^^^^^^

`open_days` gets its dtype from
 --> main.py:5
5 | open_days = jnp.ones(3)
  |             ^^^^^^^^^^^ float32

fix: if it holds flags, convert it to booleans.
    open_days.astype(bool)
or: if it holds whole numbers, convert it to integers.
    open_days.astype(int)
more: jaxexplain show dtype-mismatch\
""")


@pytest.mark.parametrize(
    ("program", "repair"),
    [
        ("x > 0 & x < 2", "(x > 0) & (x < 2)"),
        ("x ^ 2", "x ** 2"),
    ],
)
def test_the_patch_repairs(run, program, repair):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "dtype-mismatch"
    assert repair in outcome.repaired()


@pytest.mark.parametrize(
    ("program", "cast"),
    [
        ("jax.lax.add(x, counts)", "counts.astype(x.dtype)"),
        ("jax.lax.sin(counts)", "counts.astype(float)"),
        ("jnp.bincount(x)", "x.astype(int)"),
        ("jax.lax.select(x, x, x)", "x.astype(bool)"),
    ],
)
def test_a_cast_where_it_fails_is_no_patch(run, program, cast):
    outcome = run(SETUP + program)
    assert (outcome.cause, outcome.fix.diff) == ("dtype-mismatch", None)
    assert cast in outcome.report


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("jnp.floor(x * 1j)", ".real"),
        (
            """
            import chex
            chex.assert_type(counts, float)
            """,
            "int32",
        ),
    ],
)
def test_unknown_intent_gets_advice_only(run, program, words):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "dtype-mismatch"
    assert words in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


@pytest.mark.parametrize("program", ["np.ones(3) & np.ones(3)", "1.5 & 2"])
def test_near_misses(run, program):
    assert run(SETUP + textwrap.dedent(program)).cause != "dtype-mismatch"

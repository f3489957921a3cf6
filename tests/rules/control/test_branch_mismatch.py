import pytest
from inline_snapshot import snapshot

# Each program, and a part of its text once it is repaired.
PATCHED = {
    "dtype": (
        "assert jax.lax.cond(False, lambda x: x * 0.5, lambda x: 0, 3.0) == 0",
        "lambda x: 0.0",
    ),
    "scalar": (
        "jax.lax.cond(True, lambda x: 0.0, lambda x: x * 2, jnp.ones(3))",
        "jnp.zeros_like(x)",
    ),
    "none": (
        "jax.lax.cond(True, lambda x: (x, x.sum()), lambda x: (x, None), jnp.ones(3))",
        "(x, jnp.zeros(()))",
    ),
    "list": (
        "jax.lax.cond(True, lambda x: [x, x], lambda x: (x, -x), 1.0)",
        "lambda x: (x, x)",
    ),
    "nnx": (
        """
        from flax import nnx
        nnx.cond(True, lambda x: x * 0.5, lambda x: 0, 3.0)
        """,
        "lambda x: 0.0",
    ),
}
# Each program, and a part of its report.
ADVISED = {
    "odd-one-out": (
        "jax.lax.switch(0, [lambda x: x[:2], jnp.sin, jnp.cos], jnp.ones(3))",
        "branches[0](...) is float32[2]",
    ),
    "part-of-a-tuple": (
        """
        def skip(state):
            return state[0]
        jax.lax.cond(True, lambda state: state, skip, ({"w": 1.0}, 0))
        """,
        "same structure from `skip`",
    ),
}


def test_the_report(run):
    outcome = run("""
        def double(x):
            x * 2
        jax.lax.cond(True, double, jnp.sin, 1.0)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [branch-mismatch]: `double` (true_fun) and `sin` (false_fun) return
  results that differ in structure. `cond` traces every branch, and needs the
  same types from all.
 --> main.py:7
  |
7 | jax.lax.cond(True, double, jnp.sin, 1.0)
  | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
   double(...) is None
   sin(...) is float32[]

fix: add the missing return statement to `double`. (check it)
  main.py:6
  -     x * 2
  +     return x * 2
  check that this is the whole of the result.
more: jaxexplain show branch-mismatch\
""")
    assert outcome.repaired()


@pytest.mark.parametrize("name", PATCHED)
def test_the_patch_repairs_it(run, name):
    program, expected = PATCHED[name]
    outcome = run(program + "\n")
    assert outcome.cause == "branch-mismatch"
    assert expected in outcome.repaired()


@pytest.mark.parametrize("name", ADVISED)
def test_unknown_intent_gets_advice_and_no_patch(run, name):
    program, expected = ADVISED[name]
    outcome = run(program)
    assert outcome.cause == "branch-mismatch"
    assert expected in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


def test_an_ordinary_slip_nearby_is_not_blamed(run):
    outcome = run("""
        jax.lax.cond(True, lambda x: x, lambda x: undefined, 1.0)
    """)
    assert outcome.diagnosis is None


@pytest.mark.parametrize("change", ["x[:2]", "x * 0.5"])
def test_the_line_that_changes_the_type_is_marked_behind_a_call_with_no_model(run, change):
    outcome = run(f"""
        def other(x):
            changed = {change}
            return jax.lax.optimization_barrier(changed) * 2
        jax.lax.cond(True, lambda x: x, other, jnp.arange(3))
    """)
    assert outcome.diagnosis.to_dict()["location"]["line"] == 6

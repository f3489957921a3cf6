import pytest
from inline_snapshot import snapshot


def test_conversions_are_dropped(run):
    outcome = run("""
        @jax.jit
        def summary(x):
            return float(x.mean()), x.max().item()
        assert summary(jnp.array([1.0, 3.0])) == (2, 3)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [traced-to-python]: `float()` needs a Python value, but `x.mean()`
  is traced by `jit` in `summary`, so it has none yet.
 --> main.py:7
  |
7 |     return float(x.mean()), x.max().item()
  |            ^^^^^^^^^^^^^^^
   x is float32[2], passed to `summary` (main.py:8) and traced by `jit`

`x.mean()` is traced because of
 --> main.py:5
5 | @jax.jit
  |  ^^^^^^^

fix: keep it as an array. If a Python number is wanted, convert the result
  outside the traced function. (check it)
  -     return float(x.mean()), x.max().item()
  +     return x.mean(), x.max()
  check that an array will do where a Python value was used.
more: jaxexplain show traced-to-python\
""")
    assert outcome.patched().error is None


@pytest.mark.parametrize(
    ("table", "use", "written"),
    [
        ("[5.0, 7.0, 9.0]", "TABLE[i]", "jnp.asarray(TABLE)[i]"),
        ("{2: 9.0, 0: 5.0}", "TABLE[i]", "jnp.select"),
        (
            "[lambda v: v + 4, jnp.sin, lambda v: v * 9]",
            "TABLE[int(i)](1.0)",
            "switch(i, TABLE, 1.0)",
        ),
    ],
)
def test_tables_are_looked_up_inside_jax(run, table, use, written):
    outcome = run(f"""
        TABLE = {table}
        found = jax.vmap(lambda i: {use})(jnp.array([0, 2]))
        assert found.tolist() == [5, 9]
    """)
    assert written in outcome.repaired()


def test_print_runs_at_run_time(run):
    outcome = run("""
        @jax.jit
        def step(loss):
            print(f"loss {loss:.2f}")
        step(jnp.array(1.0))
    """)
    assert 'jax.debug.print("loss {:.2f}", loss)' in outcome.repaired()


def test_a_size_is_made_static_and_keeps_its_int(run):
    outcome = run("""
        @jax.jit
        def head(x, share):
            return x[: int(share * len(x))]
        assert len(head(jnp.ones(4), 0.5)) == 2
    """)
    assert "static_argnames" in outcome.repaired()


def test_a_value_that_would_leak_gets_no_patch(run):
    outcome = run("""
        history = []
        @jax.jit
        def step(x):
            history.append(float(x))
        step(jnp.array(1.0))
    """)
    assert (outcome.cause, outcome.fix.diff) == ("traced-to-python", None)


def test_a_list_as_a_key_is_not_blamed(run):
    assert run("jax.jit(lambda x: {[1]: x})(1.0)").diagnosis is None

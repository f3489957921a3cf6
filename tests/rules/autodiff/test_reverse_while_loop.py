import pytest
from inline_snapshot import snapshot

# Each program, and a part of its text once it is repaired.
PATCHED = {
    "few-inputs": (
        """
        def grow(x):
            return jax.lax.while_loop(lambda v: v.sum() < 9, lambda v: v * x, x).sum()
        assert jax.jit(jax.grad(grow))(2.0) == 32
        """,
        "jax.jacfwd(grow)",
    ),
    "diffrax": (
        """
        import diffrax
        def end(rate):
            term, adjoint = diffrax.ODETerm(lambda t, y, _: rate * y), diffrax.ForwardMode()
            return diffrax.diffeqsolve(term, diffrax.Euler(), 0, 1, 0.5, 1.0, adjoint=adjoint).ys[0]
        jax.grad(end)(1.0)
        """,
        "RecursiveCheckpointAdjoint",
    ),
}
# Each program, and a part of its report.
ADVISED = {
    "many-inputs": (
        """
        def grow(x):
            return jax.lax.while_loop(lambda v: v.sum() < 9, lambda v: v * x, x).sum()
        jax.grad(grow)(jnp.ones(100))
        """,
        "MAX_STEPS",
    ),
    "pullback": (
        """
        def grow(x):
            return jax.lax.while_loop(lambda v: v.sum() < 9, lambda v: v * x, x).sum()
        jax.vjp(grow, 2.0)[1](1.0)
        """,
        "in `grow`",
    ),
}


def test_the_report(run):
    outcome = run("""
        @jax.jit
        def power(x, n):
            return jax.lax.fori_loop(0, n, lambda i, v: v * x, 1.0)
        assert jax.grad(lambda x: power(x, 3))(2.0) == 12
    """)
    assert outcome.report == snapshot("""\
jaxexplain [reverse-while-loop]: `grad` of a function (a lambda round `power`)
  has to go backwards through the `fori_loop` in `power`, and that needs a
  fixed number of steps.
 --> main.py:7
  |
7 |     return jax.lax.fori_loop(0, n, lambda i, v: v * x, 1.0)
  |            ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
   jax.lax.fori_loop has a traced bound, `n`, so it runs as a while loop

fix: make `n` static with `static_argnames`. It compiles once for each value.
  (check it)
  main.py:4
  + from functools import partial

  - @jax.jit
  + @partial(jax.jit, static_argnames="n")
  check that it takes few values: each compiles again.
or: use forward mode, `jax.jacfwd`, which goes through such loops. It takes a
  pass for each input. (check it)
  main.py:8
  - assert jax.grad(lambda x: power(x, 3))(2.0) == 12
  + assert jax.jacfwd(lambda x: power(x, 3))(2.0) == 12
  check what it costs as the inputs grow: a pass for each.
or: run a fixed number of steps, with `jax.lax.scan` or constant bounds, and
  skip those past the end.
    def step(i, carry):
        return jax.lax.cond(i < steps, lambda: body_fun(i, carry), lambda: carry)
    jax.lax.fori_loop(0, MAX_STEPS, step, init_val)
more: jaxexplain show reverse-while-loop\
""")
    assert outcome.repaired()


@pytest.mark.parametrize("name", PATCHED)
def test_the_patch_repairs_it(run, name):
    program, expected = PATCHED[name]
    outcome = run(program + "\n")
    assert outcome.cause == "reverse-while-loop"
    assert expected in outcome.repaired()


@pytest.mark.parametrize("name", ADVISED)
def test_unknown_intent_gets_advice_and_no_patch(run, name):
    program, expected = ADVISED[name]
    outcome = run(program)
    assert outcome.cause == "reverse-while-loop"
    assert expected in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


def test_an_ordinary_slip_nearby_is_not_blamed(run):
    outcome = run("""
        jax.grad(lambda x: jax.lax.while_loop(lambda v: v < limit, lambda v: v * x, x))(2.0)
    """)
    assert outcome.diagnosis is None

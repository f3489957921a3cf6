import pytest
from inline_snapshot import snapshot


def test_it_gives_the_arguments_their_parameters_and_the_transformations(run):
    outcome = run("""
        def change(prices, lag):
            return jnp.diff(prices, lag)
        history = jnp.ones((2, 3))
        jax.vmap(lambda row: change(row, -1))(history)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [unrecognised]: `jnp.diff` fails inside JAX.
 --> main.py:6
  |
6 |     return jnp.diff(prices, lag)
  |            ^^^^^^^^^^^^^^^^^^^^^
   prices is a traced float32[3], passed in as `row` (main.py:8), and is taken
     for `a`
   lag is a Python int, and is taken for `n`

`lag` is from
 --> main.py:8
8 | jax.vmap(lambda row: change(row, -1))(history)
  |                                  ^^

note: Under `vmap`, arrays lack the axis that is mapped.
more: jaxexplain show unrecognised\
""")


def test_a_refused_setting_needs_no_report(run):
    assert run("jnp.convolve(jnp.ones(3), jnp.ones(2), mode='equal')").cause is None


@pytest.mark.parametrize(
    "program",
    [
        "x = jnp.ones((4, 3))\njnp.diff(x, -1)",
        "x = jnp.ones(3)\njax.lax.associative_scan(lambda a, b: (a, b), x)",
    ],
)
def test_no_line_is_marked_for_being_the_likeliest_of_none(run, program):
    outcome = run(program)
    assert (outcome.cause, outcome.origin, outcome.diagnosis.fixes) == ("unrecognised", None, ())


def test_it_names_the_library_that_was_called_and_not_the_one_that_wraps_it(run):
    outcome = run("""
        import diffrax
        term = diffrax.ODETerm(lambda t, y, _: -y)
        diffrax.diffeqsolve(term, diffrax.Euler(), 0.0, 1.0, None, jnp.ones(2))
    """)
    assert "`diffrax.diffeqsolve` fails inside Diffrax" in outcome.report
    assert "_Jit" not in outcome.report


def test_an_unused_variable_that_has_nothing_to_do_with_it_marks_no_line(run):
    outcome = run("""
        key = jax.random.key(0)
        signal = jnp.ones((2, 3))
        jax.lax.associative_scan(lambda a, b: (a + b, b), signal)
    """)
    assert (outcome.cause, outcome.origin, outcome.diagnosis.fixes) == ("unrecognised", None, ())

from inline_snapshot import snapshot


def test_a_default_is_followed_through_jit(run):
    outcome = run("""
        def affine(x, bias=None):
            return jax.jit(lambda x, b: x + b)(x, bias)
        affine(jnp.ones(2))
    """)
    assert outcome.report == snapshot("""\
jaxexplain [none-operand]: `b` is None where this operation needs an array: it
  is the default of `bias`, and the caller gave no other value.
 --> main.py:6
  |
6 |     return jax.jit(lambda x, b: x + b)(x, bias)
  |                                     ^
   b is None, passed in as `bias` (main.py:6)

`b` is from
 --> main.py:5
5 | def affine(x, bias=None):
  |                    ^^^^

fix: replace the None at the top of the function, or skip the term that uses
  it.
    if bias is None:
        bias = jnp.zeros(shape)  # or what it should start as
or: pass an array for `bias`.
more: jaxexplain show none-operand\
""")


def test_a_temporary_none_leads_to_its_function(run):
    outcome = run("""
        def gain(x):
            jnp.exp(x)
        assert jax.jit(lambda x: 2.0 * gain(x))(0.0) == 2
    """)
    assert outcome.cause == "none-operand"
    assert "return jnp.exp(x)" in outcome.repaired()


def test_an_attribute_of_none_under_a_trace(run):
    outcome = run("""
        jax.jit(lambda x, mask: x * mask.sum())(1.0, None)
    """)
    assert outcome.cause == "none-operand"
    assert "`mask` is None" in outcome.diagnosis.message


def test_none_in_plain_python_is_not_ours(run):
    outcome = run("""
        jnp.ones(2)
        limit = None
        limit + 1
    """)
    assert outcome.diagnosis is None


def test_the_method_that_sets_a_field_is_found_whatever_the_receiver_is_called(run):
    outcome = run("""
        class Scaler:
            def __init__(this):
                this.centre = None
            def fit(this, x):
                this.centre = x.mean()
        scaler = Scaler()
        jnp.subtract(jnp.ones(2), scaler.centre)
    """)
    assert outcome.cause == "none-operand"
    assert "call `fit`" in outcome.report


def test_a_lookup_without_a_default_is_named(run):
    outcome = run('jnp.exp({"rate": 1.0}.get("scale"))')
    assert outcome.cause == "none-operand"
    assert "gives None for a missing key" in outcome.diagnosis.message


def test_returning_the_result_of_an_unknown_call_is_not_safe(run):
    outcome = run("""
        def apply(function, x):
            function(x)
        jnp.exp(apply(jnp.sin, 1.0))
    """)
    assert not outcome.fix.safe
    assert "return function(x)" in outcome.repaired()

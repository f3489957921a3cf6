import pytest
from inline_snapshot import snapshot

# Each program, and a part of its text once it is repaired.
PATCHED = {
    "literal": (
        "assert jax.grad(lambda x: x**2)(3) == 6",
        "(3.0)",
    ),
    "jvp": (
        "jax.jvp(lambda x: x * 2.0, (2,), (1.0,))",
        "(2.0,)",
    ),
    "equinox": (
        """
        import equinox as eqx
        class Model(eqx.Module):
            w: jax.Array
            depth: int
        jax.grad(lambda model: model.w * model.depth)(Model(jnp.ones(()), 2))
        """,
        "eqx.filter_grad",
    ),
}
# Each program, and a part of its report.
ADVISED = {
    "counter": (
        'jax.grad(lambda p: p["w"] ** 2)({"w": 1.0, "step": 0})',
        "keep `p['step']` out",
    ),
    "nnx": (
        """
        from flax import nnx
        class Model(nnx.Module):
            def __init__(self):
                self.gain = nnx.Param(jnp.array(2))
        nnx.grad(lambda model: model.gain * 1.0)(Model())
        """,
        "gain",
    ),
}


def test_the_report(run):
    outcome = run("""
        jax.grad(lambda labels, w: w[labels].sum())(jnp.arange(2), jnp.ones(3))
    """)
    assert outcome.report == snapshot("""\
jaxexplain [grad-integer-input]: `grad` differentiates
  `lambda labels, w: w[labels].sum()` with respect to `labels`, and that is
  int32[2], not a float.
 --> main.py:5
  |
5 | jax.grad(lambda labels, w: w[labels].sum())(jnp.arange(2), jnp.ones(3))
  |                                             ^^^^^^^^^^^^^

fix: differentiate with respect to `w`. `argnums` says which arguments, and is
  0 unless it is given. (check it)
  - jax.grad(lambda labels, w: w[labels].sum())(jnp.arange(2), jnp.ones(3))
  + jax.grad(lambda labels, w: w[labels].sum(), argnums=1)(jnp.arange(2), jnp.ones(3))
  check that this is the value to differentiate by.
or: differentiate with respect to the float values that `labels` selects.
note: JAX suggests allow_int. That only hides the error: its gradient would be
  an empty float0 array, which no update can use.
more: jaxexplain show grad-integer-input\
""")
    assert outcome.repaired()


@pytest.mark.parametrize("name", PATCHED)
def test_the_patch_repairs_it(run, name):
    program, expected = PATCHED[name]
    outcome = run(program + "\n")
    assert outcome.cause == "grad-integer-input"
    assert expected in outcome.repaired()


@pytest.mark.parametrize("name", ADVISED)
def test_unknown_intent_gets_advice_and_no_patch(run, name):
    program, expected = ADVISED[name]
    outcome = run(program)
    assert outcome.cause == "grad-integer-input"
    assert expected in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


def test_an_ordinary_slip_nearby_is_not_blamed(run):
    outcome = run("""
        jax.grad(lambda w, n: w * (1 // n))(1.0, 0)
    """)
    assert outcome.diagnosis is None

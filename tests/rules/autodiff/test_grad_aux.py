import pytest
from inline_snapshot import snapshot

# Each program, and a part of its text once it is repaired.
PATCHED = {
    "inside-an-expression": (
        "assert 1 + jax.grad(lambda w: (w**2, w))(3.0) == 7",
        "(3.0)[0]",
    ),
    "three-values": (
        """
        def loss(w):
            return w**2, w, -w
        slope, (a, b) = jax.grad(loss, has_aux=True)(3.0)
        """,
        "return w**2, (w, -w)",
    ),
    "no-aux": (
        """
        slope = jax.grad(lambda w: w**2, has_aux=True)(3.0)
        assert slope == 6
        """,
        "jax.grad(lambda w: w**2)(3.0)",
    ),
    "reversed": (
        'jax.grad(lambda w: ({"w": w}, w**2), has_aux=True)(3.0)',
        "(w**2, {",
    ),
    "vjp": (
        "out, back = jax.vjp(jnp.sin, 1.0, has_aux=True)",
        "jax.vjp(jnp.sin, 1.0)",
    ),
    "equinox": (
        """
        import equinox as eqx
        @eqx.filter_value_and_grad
        def loss(w):
            return w.sum(), w
        (value, aux), grads = loss(jnp.ones(2))
        """,
        "has_aux=True",
    ),
    "nnx": (
        """
        from flax import nnx
        def loss(model):
            return model(jnp.ones(2)).sum(), 1
        model = nnx.Linear(2, 1, rngs=nnx.Rngs(0))
        (value, aux), grads = nnx.value_and_grad(loss)(model)
        """,
        "has_aux=True",
    ),
    "nnx-no-aux": (
        """
        from flax import nnx
        def loss(model):
            return model(jnp.ones(2)).sum()
        model = nnx.Linear(2, 1, rngs=nnx.Rngs(0))
        value, grads = nnx.value_and_grad(loss, has_aux=True)(model)
        """,
        "value_and_grad(loss)",
    ),
}
# Each program, and a part of its report.
ADVISED = {
    "aux-is-wanted": (
        """
        slope, aux = jax.grad(lambda w: w**2, has_aux=True)(3.0)
        print(aux)
        """,
        "return value, aux",
    ),
}


def test_the_report(run):
    outcome = run("""
        def loss(w):
            return w**2, w
        value, slope = jax.value_and_grad(loss)(3.0)
        assert value == 9
    """)
    assert outcome.report == snapshot("""\
jaxexplain [grad-aux]: `loss` returns 2 values, and `value_and_grad` was not
  given `has_aux=True`.
 --> main.py:7
  |
7 | value, slope = jax.value_and_grad(loss)(3.0)
  |                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
   loss(...) is (float32[], float32[])

`loss(...)` is from
 --> main.py:6
6 |     return w**2, w
  |            ^^^^^^^

fix: pass `has_aux=True`. The first value is differentiated, and the second
  handed back. (check it)
  - value, slope = jax.value_and_grad(loss)(3.0)
  + (value, _), slope = jax.value_and_grad(loss, has_aux=True)(3.0)
  check that the first value is the one to differentiate.
more: jaxexplain show grad-aux\
""")
    assert outcome.repaired()


@pytest.mark.parametrize("name", PATCHED)
def test_the_patch_repairs_it(run, name):
    program, expected = PATCHED[name]
    outcome = run(program + "\n")
    assert outcome.cause == "grad-aux"
    assert expected in outcome.repaired()


@pytest.mark.parametrize("name", ADVISED)
def test_unknown_intent_gets_advice_and_no_patch(run, name):
    program, expected = ADVISED[name]
    outcome = run(program)
    assert outcome.cause == "grad-aux"
    assert expected in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


def test_an_ordinary_slip_nearby_is_not_blamed(run):
    outcome = run("""
        def loss(w):
            a, b = w, w, w
            return a, b
        jax.grad(loss, has_aux=True)(1.0)
    """)
    assert outcome.diagnosis is None


@pytest.mark.parametrize("names", [("loss", "b"), ("a", "loss"), ("a", "b")])
@pytest.mark.parametrize(
    ("scalar", "cause"),
    [("jnp.mean({}**2)", "grad-aux"), ("jnp.mean(w > 0)", "grad-nonscalar")],
)
def test_a_scalar_is_misplaced_if_the_array_leads_to_it_whatever_their_names(
    run, names, scalar, cause
):
    first, second = names
    outcome = run(f"""
        def f(w):
            {first} = w * 2
            {second} = {scalar.format(first)}
            return {first}, {second}
        jax.grad(f, has_aux=True)(jnp.ones(2))
    """)
    assert outcome.cause == cause

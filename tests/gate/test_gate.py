"""No patch of these is safe, and each says what can go wrong with its kind of edit."""

import sys

import pytest

TO_CHECK = {
    "a helper that NumPy code calls too": (
        """
        def wave(x):
            return np.sin(x)
        table = wave(np.arange(3.0))
        jax.jit(lambda x: wave(x) * 2)(jnp.ones(2))
        """,
        "every other caller",
    ),
    "a return that a caller tests for": (
        """
        def probe(w):
            jnp.square(w)
        stops = probe(1.0) is not None
        jax.grad(probe)(2.0)
        """,
        "check that",
    ),
    "a store that is NumPy's in another round": (
        """
        for values in (np.ones(2), jnp.ones(2)):
            scaled = values * 2
            scaled[0] = 0
        """,
        "nothing else holds the array",
    ),
    "a store into an array that a dict holds": (
        """
        bias = jnp.zeros(2)
        layer = {"bias": bias}
        bias[0] = 1
        print(layer, bias)
        """,
        "keeps the old values",
    ),
    "a static argument that counts": (
        """
        @jax.jit
        def first(n):
            return jnp.ones(n)
        for n in range(1, 50):
            first(n)
        """,
        "each compiles again",
    ),
    "a static field that differs in each instance": (
        """
        import dataclasses
        @jax.tree_util.register_dataclass
        @dataclasses.dataclass
        class Photo:
            pixels: jax.Array
            path: str
        photos = [Photo(jnp.ones(2), f"{i}.png") for i in range(3)]
        list(map(jax.jit(lambda photo: photo.pixels), photos))
        """,
        "each compiles again",
    ),
    "a filter that makes a number static": (
        """
        import equinox as eqx
        class Model(eqx.Module):
            w: jax.Array
            act: object
        @jax.jit
        def step(model, rate):
            return model.act(model.w) * rate
        for rate in np.linspace(1, 0, 9).tolist():
            step(Model(jnp.ones(2), jnp.tanh), rate)
        """,
        "whatever is no array takes few values",
    ),
    "a large product": ("jnp.prod(range(1, 16))", "does not fit in a 32-bit integer"),
    "close timestamps": ("jnp.diff([1.7e9, 1.7e9 + 1.5])", "small differences"),
    "a dict whose order matters": (
        """
        params = grads = {"w": jnp.ones(()), "b": jnp.ones(())}
        params = params - 0.1 * grads
        w, b = params.values()
        """,
        "the order of its keys",
    ),
    "arithmetic on one tree": ('params = {"w": jnp.ones(2)}\n2.0 * params', "every leaf is meant"),
    "a list in an assertion": ("assert jnp.sum([1.0, 2.0]) == 3", "meant as one array"),
}


@pytest.mark.parametrize("name", TO_CHECK)
def test_the_report_says_what_to_check(name, run):
    program, risk = TO_CHECK[name]
    outcome = run(program)
    assert not any(fix.safe for fix in outcome.diagnosis.fixes)
    checks = [f"check {fix._check}" for fix in outcome.diagnosis.fixes if fix.diff]
    assert any(risk in each and each in " ".join(outcome.report.split()) for each in checks)


def test_a_function_that_another_script_may_call_is_not_changed_unasked(run_files):
    """In float32 it would give such a script 0 for `growth(1e-9)`."""
    outcome = run_files(
        "import util\njax.grad(util.growth)(0.5)",
        util="def growth(rate):\n    return np.exp(rate) - 1",
    )
    assert outcome.fix.diff and not outcome.fix.safe
    assert "32 bits" in outcome.fix._check and "every other caller" in outcome.fix._check


def test_a_static_argument_that_is_handed_on_is_not_safe(run):
    outcome = run("""
        @jax.jit
        def outer(x, how):
            return jax.checkpoint(lambda x, how: x)(x, how)
        outer(1.0, "sum")
    """)
    assert outcome.cause == "string-leaf" and not any(f.safe for f in outcome.diagnosis.fixes)


def test_a_positional_argument_is_made_static_by_number_where_jit_has_both_options(run):
    outcome = run("""
        def scale(x, count, width, *, mode):
            return jnp.ones((count, width)) * x
        jax.jit(scale, static_argnums=1, static_argnames="mode")(1.0, 2, 3, mode="a")
    """)
    assert "static_argnums=(1, 2)" in outcome.repaired()


def test_a_new_axis_that_only_happens_to_fit_is_no_patch(run):
    outcome = run("""
        def weigh(scores, weights):
            return scores * weights
        weigh(jnp.ones((3, 4)), jnp.ones(3))
    """)
    assert "new axis" in outcome.fix.summary
    assert [fix.code for fix in outcome.diagnosis.fixes] == ["weights[:, None]"]
    assert not any(fix.diff for fix in outcome.diagnosis.fixes)


def test_a_patch_that_would_fail_further_on_is_no_patch(run):
    outcome = run("""
        rows, means = jnp.ones((5, 4)), jnp.asarray(np.random.rand(5))
        centred = rows - means
        centred @ jnp.ones((5, 2))
    """)
    assert all("None]" not in (fix.diff or "") for fix in outcome.diagnosis.fixes)


@pytest.mark.parametrize(
    ("program", "unsaid"),
    [
        ("jnp.linalg.cholesky(jnp.ones((2, 3)))", "reshape, transpose"),
        ('jnp.argsort({"x": jnp.ones(2), "y": jnp.arange(2)})', "ravel_pytree"),
        ("key = jax.random.key(0)\ncount = 3\njax.random.normal(count)", "key(count)"),
    ],
)
def test_no_advice_that_would_end_any_error(program, unsaid, run):
    assert unsaid not in run(program).report


@pytest.mark.parametrize(
    "tree",
    [
        '"text"',
        "np.array([1, 2], dtype=object)",
        "np.ones(2, '>f4')",
        "Settings(2)",
        "Layer(jnp.ones(2))",
        "{1: 1.0, 'a': 2.0}",
    ],
)
def test_check_and_explain_give_a_value_the_same_fix(tree, run):
    outcome = run(f"""
        import dataclasses, jaxexplain
        @dataclasses.dataclass(frozen=True)
        class Settings:
            heads: int
        @dataclasses.dataclass
        class Layer:
            w: jax.Array
        tree = {tree}
        (checked,) = jaxexplain.check(tree)
        jax.jit(lambda tree: 0)(tree)
    """)
    checked = sys.modules["main"].checked
    assert (checked.cause, checked.fixes[0].summary) == (outcome.cause, outcome.fix.summary)

import pytest
from inline_snapshot import snapshot


def test_only_the_calls_on_traced_values_change(run):
    outcome = run("""
        import math
        def height(angle):
            lift = np.sin(angle) * np.sqrt(4.0)
            return lift + math.exp(angle)
        assert jax.grad(height)(0.0) == 3
    """)
    assert outcome.report == snapshot("""\
jaxexplain [numpy-on-tracer]: `np.sin` needs concrete numbers, but `angle` is
  traced by `grad` in `height`.
 --> main.py:7
  |
7 |     lift = np.sin(angle) * np.sqrt(4.0)
  |            ^^^^^^^^^^^^^
   angle is a Python float, passed to `height` (main.py:9) and traced by `grad`

`angle` is traced because of
 --> main.py:9
9 | assert jax.grad(height)(0.0) == 3
  |        ^^^^^^^^^^^^^^^^

fix: use `jnp.sin`, which JAX can trace. The same goes for the other calls here
  that get a traced value. (check it)
  -     lift = np.sin(angle) * np.sqrt(4.0)
  -     return lift + math.exp(angle)
  +     lift = jnp.sin(angle) * np.sqrt(4.0)
  +     return lift + jnp.exp(angle)
  check that 32 bits will do: JAX computes in float32 and int32; and that every
    other caller of this code can take a JAX array.
more: jaxexplain show numpy-on-tracer\
""")
    assert outcome.patched().error is None


def test_scipy_has_twins_under_jax_scipy(run):
    outcome = run("""
        from scipy.special import expit
        assert jax.grad(lambda x: expit(x))(0.0) == 0.25
    """)
    assert "jax.scipy.special.expit(x)" in outcome.repaired()


def test_a_function_without_a_twin_gets_no_patch(run):
    outcome = run("""
        import scipy.optimize
        jax.jit(lambda x: scipy.optimize.rosen(np.asarray(x)))(jnp.ones(2))
    """)
    assert "pure_callback(scipy.optimize.rosen" in outcome.fix.code
    assert outcome.fix.diff is None


def test_a_transformed_ufunc_is_replaced(run):
    assert "vmap(jnp.sin)" in run("jax.vmap(np.sin)(jnp.ones(2))").repaired()


def test_a_numpy_table_is_converted(run):
    outcome = run("""
        table = np.array([5.0, 7.0])
        jax.vmap(lambda row: table[row])(jnp.arange(2))
    """)
    assert "jnp.asarray(table)[row]" in outcome.repaired()


def test_a_numpy_buffer_becomes_a_jax_array(run):
    outcome = run("""
        @jax.jit
        def swapped(x):
            out = np.zeros(2)
            out[0] = x[1]
            out[1] += x[0]
            return out
        assert swapped(jnp.array([1.0, 2.0])).tolist() == [2, 1]
    """)
    assert outcome.cause == "numpy-on-tracer"
    assert outcome.patched().error is None


def test_a_slip_with_numpy_constants_is_not_blamed(run):
    outcome = run("""
        @jax.jit
        def f(x):
            out = np.zeros(2)
            out[0] = [1, 2]
        f(1.0)
    """)
    assert outcome.diagnosis is None


def jitted(run, body, given):
    """It passes if `f` gives under `jit` what it gave without, before any patch."""
    lines = "\n            ".join(body.split("; "))
    return run(f"""
        import cmath, math, os, scipy
        TABLE = np.array([5.0, 7.0, 9.0])
        def f(x):
            {lines}
        x = {given}
        expected = np.load("expected.npy") if os.path.exists("expected.npy") else f(x)
        np.save("expected.npy", expected)
        np.testing.assert_allclose(jax.jit(f)(x), expected, 1e-5, 1e-6)
    """)


FLOATS, INTEGERS = "np.array([[3.0, -1.0], [0.5, 2.0]])", "np.array([3, -1, 3])"


@pytest.mark.parametrize(
    ("body", "given", "written"),
    [
        ("return np.dot(np.sin(x), np.clip(x, a_min=0, a_max=1))", FLOATS, "min=0, max=1"),
        ("y = np.exp(x); return np.cumsum((y - x) ** 2, axis=0)", FLOATS, "jnp.cumsum("),
        ("return np.linalg.norm([np.cos(x), x])", "2.0", "norm(jnp.asarray([jnp.cos(x), x]))"),
        ("return np.concatenate([x[0], [1.0]])", FLOATS, "[x[0], jnp.asarray([1.0])]"),
        ("knots = [0, 4]; return np.interp(x, knots, TABLE[:2])", "1.0", "jnp.asarray(knots)"),
        ("return np.argsort(x, kind='mergesort')", INTEGERS, "stable=True"),
        ("return math.pow(2, x)", "-3", "jnp.float_power(2, x)"),
        ("return 1 / math.log(math.sqrt(x), 3)", "2.0", "(jnp.log(jnp.sqrt(x)) / jnp.log(3))"),
        ("return cmath.log(x)", "-2.0", "jnp.asarray(x, complex)"),
        ("return scipy.special.softmax(x)", FLOATS, "jax.scipy.special.softmax(x)"),
        ("return TABLE[x % len(TABLE)]", "7", "jnp.asarray(TABLE)"),
        ("return min(max(x, -1.0), 1)", "np.nan", "jnp.minimum(jnp.maximum(x, -1.0), 1)"),
        ("a = np.zeros(3); a[0] = x; a[1:] += x; return a", "2.0", "a.at[1:].add(x)"),
        ("y = np.where(x > 0, x, 0); return np.sum(y) / np.size(x)", FLOATS, "/ np.size(x)"),
        ("return max(0, x)", "-2", "jnp.maximum(0, x)"),
    ],
)
def test_a_swap_gives_the_same(run, body, given, written):
    assert written in jitted(run, body, given).repaired()


@pytest.mark.parametrize(
    ("body", "given", "check"),
    [
        ("return math.floor(x)", "-2.5", "32 bits"),
        ("return np.power(x, 2)", INTEGERS, "negative integer"),
        ("y = np.abs(x); return np.mod(y, 2)", INTEGERS, "for `np.mod` that"),
        ("return np.asarray(x, dtype=np.float64)", FLOATS, "32 bits"),
        ("return np.percentile(TABLE * np.abs(x), x)", "50.0", "from 0 to 100"),
        ("return TABLE[x]", "1", "in range"),
        ("a = np.ones(4); np.put(a, [1, 2], x); return a", "3.0", "in range"),
        ("a = np.ones(4); for i in range(2): a[i] = x; return a", "3.0", "out of range"),
        ("try: return math.sqrt(x); except ValueError: return 0.0", "4.0", "32 bits"),
        ("return min(1.0, x)", "0.5", "NaN"),
    ],
)
@pytest.mark.filterwarnings("ignore:Explicitly requested dtype")
def test_a_swap_that_may_differ_says_what_to_check(run, body, given, check):
    outcome = jitted(run, body, given)
    assert check in outcome.fix._check
    assert outcome.repaired()


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("return np.unwrap(x)", "`jnp.unwrap`, if its documentation"),
        ("return np.sin(x) + np.unwrap(x)", "`jnp.unwrap`, if its documentation"),
        ("return np.unique(x)", "`size=`"),
        ("return np.where(x > 0)", "`size=`"),
        ("return np.pad(x, 1, mode='median')", "may not take these arguments"),
        ("return np.exp(x, out=np.zeros((2, 2)))", "in place"),
        ("np.put(TABLE, [0], x[0, 0]); return TABLE", "in place"),
        ("a = np.zeros((2, 2)); np.copyto(a, x); return a", "in place"),
        ("return scipy.ndimage.map_coordinates(x, x, order=2)", "`order=1`"),
    ],
)
def test_what_was_never_compared_gets_advice(run, body, advice):
    outcome = jitted(run, body, FLOATS)
    assert advice in outcome.fix.summary
    assert outcome.fix.diff is None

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

fix: use `jnp.sin`, which JAX can trace. The same goes for the other calls here
  that get a traced value. (check it)
  -     lift = np.sin(angle) * np.sqrt(4.0)
  -     return lift + math.exp(angle)
  +     lift = jnp.sin(angle) * np.sqrt(4.0)
  +     return lift + jnp.exp(angle)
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

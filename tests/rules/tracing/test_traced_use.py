"""Which transformation is named as tracing a value, and which of its inputs."""

import pytest
from inline_snapshot import snapshot

FIELD = """
import functools
def field(t, y, args=None):
    return -0.5 * y if t > 0.5 else -y
"""
SOLVE = "functools.partial(dfx.diffeqsolve, dfx.ODETerm(field), dfx.Euler(), 0.0, 1.0, 0.1)"


def words(outcome):
    return " ".join(outcome.report.split())


@pytest.mark.parametrize(
    "call",
    [
        f"{SOLVE}(1.0)",
        f"jax.vmap(lambda y0: {SOLVE}(y0).ys)(jnp.ones(3))",
        f"jax.vmap({SOLVE})(jnp.ones(3))",
        f"jax.jit(lambda y0: {SOLVE}(y0).ys)(1.0)",
    ],
    ids=["alone", "under vmap", "given to vmap", "under jit"],
)
def test_the_time_of_a_solve_is_traced_by_the_solver(run, call):
    pytest.importorskip("diffrax")
    outcome = run(f"import diffrax as dfx{FIELD}{call}")
    assert "`t > 0.5` is traced by Diffrax's `diffeqsolve` in `field`" in words(outcome)
    assert outcome.paths == ["t"]
    assert "jnp.where" in outcome.repaired()


@pytest.mark.parametrize(
    ("imported", "loop", "title"),
    [
        (
            "from jax.experimental.ode import odeint",
            "odeint(lambda y, t: field(t, y), y0, jnp.arange(2.0))",
            "`odeint`",
        ),
        (
            "import equinox.internal as eqxi",
            "eqxi.while_loop(lambda t: t < 5, lambda t: field(t, y0), 0.0, kind='lax')",
            "Equinox's `while_loop`",
        ),
        ("", "jax.lax.fori_loop(0, 2, field, y0)", "`fori_loop`"),
        ("", "jax.lax.scan(lambda c, _: (c, field(y0, 1.0)), 0.0, length=2)", "`vmap`"),
    ],
)
def test_under_a_map_a_loop_is_named_only_for_its_own_values(run, imported, loop, title):
    outcome = run(f"{imported}{FIELD}jax.vmap(lambda y0: {loop})(jnp.ones(3))")
    assert f"is traced by {title} in `field`" in words(outcome)


@pytest.mark.parametrize(
    ("test", "transformed", "title"),
    [
        ("jnp.ones(2).sum() > 1", "jax.jit(lambda x: jax.vmap(f)(x[None]))", "jit"),
        ("x > 1", "jax.grad(jax.jit(f))", "jit"),
        ("x > 1", "jax.jit(jax.grad(f))", "jit"),
        ("x > 1", "lambda x: jax.vmap(jax.jit(f))(x[None])", "vmap"),
    ],
)
def test_of_several_transformations_the_one_that_hides_the_value(run, test, transformed, title):
    outcome = run(f"""
        def f(x):
            return x if {test} else -x
        ({transformed})(jnp.array(2.0))
    """)
    assert f"is traced by `{title}` in `f`" in words(outcome)


def test_of_many_inputs_one_is_shown(run):
    outcome = run("""
        @jax.jit
        def step(rate, params, x, y):
            error = rate * jnp.mean((params["w"] * x + params["b"] - y) ** 2)
            return 0.0 if error < 1 else error
        step(0.1, {"w": jnp.ones(2), "b": jnp.ones(2)}, jnp.ones(2), jnp.ones(2))
    """)
    assert [f"{c.path} {c.description}" for c in outcome.diagnosis.culprits] == snapshot(
        [
            'error is a traced float32[], from `rate * jnp.mean((params["w"] * x + params["b"] - y) ** 2)` (main.py:7)',
            "y is float32[2], passed to `step` (main.py:9) and traced by `jit` (one of 5 inputs that go into it)",
        ]
    )


def test_every_setting_that_the_fix_names_is_shown(run):
    outcome = run("""
        @jax.jit
        def grid(rows, columns):
            count = rows * columns
            return jnp.zeros(count)
        grid(2, 3)
    """)
    assert outcome.paths == ["count", "rows", "columns"]


def test_a_setting_is_followed_through_another_file_and_a_rebound_parameter(run_files):
    outcome = run_files(
        """
        from sizes import padded
        @jax.jit
        def blank(x, n):
            n = padded({"n": n, "x": x})
            return jnp.zeros(n)
        assert len(blank(jnp.ones(2), 3)) == 5
        """,
        sizes="""
        def padded(held):
            return held["n"] + len(held["x"])
        """,
    )
    assert 'static_argnames="n"' in outcome.repaired()


def test_a_helper_that_also_gets_data_is_not_moved_to_numpy(run):
    outcome = run("""
        def total(values):
            return jnp.sum(values)
        @jax.jit
        def blank(x):
            return jnp.zeros(total(np.array(x.shape))) + total(x)
        blank(jnp.ones(2))
    """)
    assert "NumPy" in outcome.fix.summary
    assert outcome.fix.diff is None


def test_a_flag_is_made_static_in_a_lifted_transformation(run):
    outcome = run("""
        import flax.linen as nn
        class Flip(nn.Module):
            def __call__(self, x, keep):
                return x if keep else -x
        class Net(nn.Module):
            @nn.compact
            def __call__(self, x):
                return nn.remat(Flip)()(x, True)
        Net().init(jax.random.key(0), jnp.ones(2))
    """)
    assert "nn.remat(Flip, static_argnums=(2,))" in outcome.repaired()

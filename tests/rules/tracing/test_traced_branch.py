import pytest
from inline_snapshot import snapshot


def test_a_flag_is_made_static(run):
    outcome = run("""
        @jax.jit
        def total(prices, rounded):
            return jnp.round(prices.sum()) if rounded else prices.sum()
        assert total(jnp.array([1.2, 2.1]), True) == 3
    """)
    assert outcome.report == snapshot("""\
jaxexplain [traced-branch]: `if` needs a Python bool, but `rounded` is traced
  by `jit` in `total`, so it has no value yet.
 --> main.py:7
  |
7 |     return jnp.round(prices.sum()) if rounded else prices.sum()
  |                                       ^^^^^^^
   rounded is a Python bool, passed to `total` (main.py:8) and traced by `jit`

`rounded` is traced because of
 --> main.py:5
5 | @jax.jit
  |  ^^^^^^^

fix: make `rounded` static with `static_argnames`. It compiles once for each
  value. (check it)
  main.py:4
  + from functools import partial

  - @jax.jit
  + @partial(jax.jit, static_argnames="rounded")
  check that it takes few values: each compiles again.
or: if it takes many values, leave it traced and choose with `jnp.where` or
  `jax.lax.cond`.
more: jaxexplain show traced-branch\
""")
    assert outcome.repaired()


def test_data_is_selected_and_comments_stay(run):
    outcome = run("""
        def shrink(x):
            if x > 1:  # the upper arm
                return x - 1
            elif x < -1:
                return x + 1
            return 0.0
        assert jax.vmap(shrink)(jnp.array([3.0, 0.5, -2.0])).tolist() == [2, 0, -1]
    """)
    assert "# the upper arm" in outcome.repaired()


def test_a_test_is_kept_from_the_assignments_that_it_guards(run):
    outcome = run("""
        def bounce(height, speed):
            if height < 0 and speed < 0:
                height = -height
                speed *= -0.5
            return height, speed
        _, speeds = jax.vmap(bounce)(jnp.array([-1.0, 1.0]), jnp.array([-2.0, 2.0]))
        assert speeds.tolist() == [1, 2]
    """)
    assert "chosen = (height < 0) & (speed < 0)" in outcome.repaired()


def test_a_singular_side_is_kept_out_of_the_gradient(run):
    outcome = run("""
        def sinc(x):
            if x == 0:
                return 1.0
            return jnp.sin(x) / x
        assert jax.jit(jax.grad(sinc))(jnp.array(0.0)) == 0
    """)
    assert "jax.lax.cond(x == 0" in outcome.repaired()


def test_while_becomes_while_loop(run):
    outcome = run("""
        @jax.jit
        def halvings(x):
            count = 0
            while x > 1:
                x = x / 2
                count += 1
            return count
        assert halvings(jnp.array(8.0)) == 3
    """)
    assert "while_loop(keep_going, body, (x, count))" in outcome.repaired()


@pytest.mark.parametrize(
    ("expression", "expected", "written"),
    [
        ("max(0.0, min(x, 1.0))", [0.5, 1.0], "jnp.maximum(0.0, jnp.minimum(x, 1.0))"),
        ("0 < x < 1", [True, False], "(0 < x) & (x < 1)"),
        ("x in (2, 3)", [False, True], "jnp.isin(x, jnp.array((2, 3)))"),
        ("x < 0 or not x < 1", [False, True], "(x < 0) | jnp.logical_not(x < 1)"),
    ],
)
def test_hidden_branches_get_their_array_forms(run, expression, expected, written):
    outcome = run(f"""
        def f(x):
            return {expression}
        assert jax.vmap(f)(jnp.array([0.5, 2.0])).tolist() == {expected}
    """)
    assert written in outcome.repaired()


def test_a_counter_is_data_although_it_is_a_python_int(run):
    outcome = run("""
        @jax.jit
        def rate(step):
            return 0.5 * step if step < 2 else 1.0
        assert [rate(step) for step in range(4)] == [0, 0.5, 1, 1]
    """)
    assert "jnp.where" in outcome.repaired()


def test_an_optional_array_is_compared_with_none(run):
    outcome = run("""
        @jax.jit
        def weighted(x, weights=None):
            return x * weights if weights else x
        weighted(jnp.ones(2), jnp.ones(2))
    """)
    assert "weights is not None" in outcome.repaired()


def test_a_flag_is_followed_into_a_library(run):
    outcome = run("""
        import flax.linen as nn
        drop = jax.jit(nn.Dropout(0.5).apply)
        assert drop({}, jnp.ones(2), deterministic=True).sum() == 2
    """)
    assert 'static_argnames="deterministic"' in outcome.repaired().replace("'", '"')


def test_an_assert_is_never_patched_away(run):
    outcome = run("""
        @jax.jit
        def root(x):
            assert x > 0
            return jnp.sqrt(x)
        root(jnp.array(4.0))
    """)
    assert "checkify" in outcome.fix.summary
    assert outcome.fix.diff is None


def test_code_without_source_is_still_diagnosed(run):
    outcome = run('exec("jax.jit(lambda flag: 1 if flag else 2)(True)")')
    assert (outcome.cause, outcome.paths) == ("traced-branch", ["flag"])


def test_a_failed_check_of_a_shape_is_not_blamed(run):
    outcome = run("""
        @jax.jit
        def first(x):
            assert x.ndim == 2
        first(jnp.ones(2))
    """)
    assert outcome.diagnosis is None


def test_a_comment_brings_no_advice_on_a_library(run):
    outcome = run("""
        @jax.jit
        def root(x):  # to be ported to equinox
            assert x > 0
        root(jnp.array(4.0))
    """)
    assert "checkify" in outcome.fix.summary

import pytest
from inline_snapshot import snapshot


def test_a_size_is_followed_back_to_its_argument(run):
    outcome = run("""
        @jax.jit
        def split(x, heads):
            width = x.shape[-1] // heads
            return x.reshape(-1, width)
        assert split(jnp.ones(6), 2).shape == (2, 3)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [traced-shape]: `x.reshape` needs `width` as a Python value, but it
  is traced by `jit` in `split`. Shapes, axes and counts are fixed before there
  are any values.
 --> main.py:8
  |
8 |     return x.reshape(-1, width)
  |                          ^^^^^
   width is a traced int32[]
   heads is a Python int, passed to `split` (main.py:9) and traced by `jit`

`width` is traced because of
 --> main.py:5
5 | @jax.jit
  |  ^^^^^^^

fix: make `heads` static with `static_argnames`. It compiles once for each
  value. (check it)
  main.py:4
  + from functools import partial

  - @jax.jit
  + @partial(jax.jit, static_argnames="heads")
  check that it takes few values: each compiles again.
more: jaxexplain show traced-shape\
""")
    assert outcome.repaired()


@pytest.mark.parametrize(
    "use", ["jnp.tile(x, n)", "jax.lax.top_k(x, n)", "jnp.diff(x, n)", "np.zeros(n)", "[0] * n"]
)
def test_every_way_of_refusing_a_size_is_known(run, use):
    outcome = run(f"jax.jit(lambda x, n: {use})(jnp.ones(4), 2)")
    assert outcome.cause == "traced-shape"
    assert "static_argnames" in outcome.repaired()


def test_each_jit_on_the_way_is_patched(run):
    outcome = run("""
        @jax.jit
        def ramp(length):
            return jnp.arange(length)
        @jax.jit
        def fence(gaps):
            return ramp(gaps + 1)
        assert len(fence(2)) == 3
    """)
    assert outcome.patched().error is None


def test_a_field_is_declared_static(run):
    outcome = run("""
        from flax import struct
        @struct.dataclass
        class Grid:
            step: jax.Array
            cells: int
        jax.jit(lambda grid: grid.step * jnp.arange(grid.cells))(Grid(jnp.array(0.5), 3))
    """)
    assert "pytree_node=False" in outcome.repaired()


def test_arithmetic_on_shapes_leaves_jax(run):
    outcome = run("jax.jit(lambda x: x.reshape(jnp.prod(jnp.array(x.shape))))(jnp.ones((2, 3)))")
    assert "x.reshape(np.prod(np.array(x.shape)))" in outcome.repaired()


def test_a_range_over_data_becomes_fori_loop(run):
    outcome = run("""
        def doubled(times):
            value = 1
            for _ in range(times):
                value *= 2
            return value
        assert jax.vmap(doubled)(jnp.array([1, 3])).tolist() == [2, 8]
    """)
    assert "fori_loop(0, times, body, value)" in outcome.repaired()


def test_a_size_from_data_is_not_made_static(run):
    outcome = run("jax.jit(lambda x: jnp.ones((x > 0).sum()))(jnp.ones(3))")
    assert outcome.fix.diff is None
    assert "fixed maximum" in outcome.fix.summary


def test_a_python_float_in_range_is_not_blamed(run):
    assert run("jax.jit(lambda x: range(len(x) / 2))(jnp.ones(4))").diagnosis is None


def test_an_alias_for_sizes_in_an_annotation_is_not_taken_for_a_class(run):
    assert run("jax.jit(lambda n: jnp.eye(n + 1))(2)").cause == "traced-shape"

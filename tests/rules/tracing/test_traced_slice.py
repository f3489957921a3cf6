from inline_snapshot import snapshot


def test_a_fixed_width_is_found_through_names(run):
    outcome = run("""
        def batch_total(rows, number, size=2):
            start = number * size
            end = start + size
            return rows[start:end].sum()
        totals = jax.vmap(batch_total, (None, 0))(jnp.arange(4), jnp.arange(2))
        assert totals.tolist() == [1, 5]
    """)
    assert outcome.report == snapshot("""\
jaxexplain [traced-slice]: The bounds of `rows[start:end]` must be Python ints,
  but `start` is traced by `vmap` in `batch_total`.
 --> main.py:8
  |
8 |     return rows[start:end].sum()
  |            ^^^^^^^^^^^^^^^
   start is a traced int32[]
   number is int32[2], passed to `batch_total` (main.py:9) and traced by `vmap`

`start` is traced because of
 --> main.py:9
9 | totals = jax.vmap(batch_total, (None, 0))(jnp.arange(4), jnp.arange(2))
  |          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

fix: its length is fixed, so use a dynamic slice, whose start may be traced. A
  start too near the end is moved back. (check it)
  -     return rows[start:end].sum()
  +     return jax.lax.dynamic_slice_in_dim(rows, start, size).sum()
  check the ends of the array: a dynamic slice moves back where a Python one
    shrinks.
more: jaxexplain show traced-slice\
""")
    assert outcome.repaired()


def test_a_written_window_becomes_an_update_slice(run):
    outcome = run("""
        @jax.jit
        def write(ring, block, at):
            return ring.at[at : at + 2].set(block)
        assert write(jnp.zeros(4), jnp.ones(2), jnp.array(1)).tolist() == [0, 1, 1, 0]
    """)
    assert "dynamic_update_slice_in_dim" in outcome.repaired()


def test_a_traced_width_is_made_static_first(run):
    outcome = run("""
        @jax.jit
        def crop(image, row, column, size):
            return image[row : row + size, column : column + size]
        assert crop(jnp.eye(4), jnp.array(1), jnp.array(1), 2).sum() == 2
    """)
    assert outcome.paths == ["size"]
    assert "dynamic_slice(image, (row, column), (size, size))" in outcome.repaired()


def test_a_length_from_data_becomes_a_mask(run):
    outcome = run("""
        means = jax.vmap(lambda x, n: x[:n].mean())(jnp.arange(6.0).reshape(2, 3), jnp.array([1, 2]))
        assert means.tolist() == [0, 3.5]
    """)
    assert "where=jnp.arange(len(x)) < n" in outcome.repaired()


def test_a_float_bound_is_another_cause(run):
    assert run("jax.jit(lambda x: x[: len(x) / 2])(jnp.ones(4))").cause != "traced-slice"

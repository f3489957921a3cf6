from inline_snapshot import snapshot


def test_a_series_in_an_array_function(run):
    outcome = run("""
        import pandas as pd
        heights = pd.Series([1.0, 2.0])
        total = jnp.sum(heights)
        assert total == 3
    """)
    assert outcome.report == snapshot("""\
jaxexplain [foreign-array]: `heights` is a pandas Series, which `jnp.sum` does
  not take for an array.
 --> main.py:7
  |
7 | total = jnp.sum(heights)
  |                 ^^^^^^^
   heights is a pandas Series

`heights` is from
 --> main.py:6
6 | heights = pd.Series([1.0, 2.0])
  |           ^^^^^^^^^^^^^^^^^^^^^

fix: take its values as an array. (check it)
  - total = jnp.sum(heights)
  + total = jnp.sum(heights.to_numpy())
  check that nothing relies on its labels, or on more than its values.
more: jaxexplain show foreign-array\
""")
    assert outcome.repaired()


def test_a_table_read_by_column_becomes_a_dict(run):
    outcome = run("""
        import pandas as pd
        table = pd.DataFrame({"a": [1.0], "b": [2]})
        assert jax.jit(lambda t: t["a"] + t["b"])(table) == 3
    """)
    assert outcome.cause == "foreign-array"
    assert "for name, column in table.items()" in outcome.repaired()


def test_a_sparse_matrix_meets_a_tracer(run):
    outcome = run("""
        import scipy.sparse
        m = scipy.sparse.eye(2).tocsr()
        assert jax.jit(lambda x: m @ x)(jnp.ones(2)).sum() == 2
    """)
    assert outcome.cause == "foreign-array"
    assert "m.toarray() @ x" in outcome.repaired()


def test_an_error_of_pandas_is_not_ours(run):
    outcome = run("""
        import pandas as pd
        pd.DataFrame({"a": [1.0]})["b"]
    """)
    assert outcome.diagnosis is None

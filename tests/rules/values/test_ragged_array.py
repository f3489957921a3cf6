from inline_snapshot import snapshot


def test_rows_are_compared_with_the_usual_shape(run):
    outcome = run("""
        jnp.array([[1, 2], [3, 4], [5]])
    """)
    assert outcome.report == snapshot("""\
jaxexplain [ragged-array]: The rows of `[[1, 2], [3, 4], [5]]` have different
  shapes, and an array has to be rectangular.
 --> main.py:5
  |
5 | jnp.array([[1, 2], [3, 4], [5]])
  |           ^^^^^^^^^^^^^^^^^^^^^
   [5] is of shape (1,)
   [1, 2] is of shape (2,), like 1 more

fix: pad the rows to one length. Choose a filler that cannot change the result,
  or mask it.
    [jnp.pad(jnp.asarray(row), (0, 2 - len(row))) for row in [[1, 2], [3, 4], [5]]]
or: join them end to end with `jnp.concatenate`, and reduce each row's share
  with `jax.ops.segment_sum`.
more: jaxexplain show ragged-array\
""")


def test_an_extra_axis_of_one_is_squeezed(run):
    outcome = run("""
        x = jnp.arange(3.0)
        first, last = x[0], x[2:]
        both = jnp.stack([first, last])
        assert both.tolist() == [0, 2]
    """)
    assert outcome.cause == "ragged-array"
    assert (outcome.fix.code, outcome.fix.diff) == ("last.squeeze()", None)


def test_a_tree_map_names_the_leaf(run):
    outcome = run("""
        trees = [{"a": {"b": jnp.ones(n)}} for n in (2, 3)]
        jax.tree.map(lambda *xs: jnp.stack(xs), *trees)
    """)
    assert outcome.cause == "ragged-array"
    assert "['a']['b']" in outcome.diagnosis.message


def test_numpy_alone_is_not_ours(run):
    outcome = run("""
        np.array([[1, 2], [3]])
    """)
    assert outcome.diagnosis is None

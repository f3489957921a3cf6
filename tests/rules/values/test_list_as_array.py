from inline_snapshot import snapshot


def test_a_list_to_map_over(run):
    outcome = run("""
        jax.vmap(lambda x: x + 1)([1.0, 2.0])
    """)
    assert outcome.report == snapshot("""\
jaxexplain [list-as-array]: `x` is a list. To `vmap` that is a pytree of
  separate scalars, not an axis to go along.
 --> main.py:5
  |
5 | jax.vmap(lambda x: x + 1)([1.0, 2.0])
  |                           ^^^^^^^^^^
   x is a list of 2

fix: convert it to an array. (check it)
  - jax.vmap(lambda x: x + 1)([1.0, 2.0])
  + jax.vmap(lambda x: x + 1)(jnp.asarray([1.0, 2.0]))
  check that this list is the one you mean, and is meant as one array.
more: jaxexplain show list-as-array\
""")


def test_a_keyword_argument_of_a_jitted_array_function(run):
    outcome = run("""
        levels = (0.0, 1.0)
        assert jnp.quantile(jnp.ones(3), q=levels).sum() == 2
    """)
    assert outcome.cause == "list-as-array"
    assert "q=jnp.asarray(levels)" in outcome.repaired()


def test_a_list_is_a_fine_shape(run):
    outcome = run("""
        jnp.zeros([2, 3]).missing
    """)
    assert outcome.diagnosis is None


def test_a_list_of_another_length_than_the_batch_is_not_to_be_mapped(run):
    assert (
        run("jax.vmap(lambda x, span: jnp.clip(x, *span))(jnp.ones(3), [0.0, 1.0])").cause
        == "vmap-axes"
    )


def test_a_list_from_outside_a_transformed_function_is_not_safe_to_convert(run):
    outcome = run("""
        weights = [1.0, 2.0]
        jax.jit(lambda x, w: x * jnp.sum(w))(1.0, weights)
    """)
    assert outcome.cause == "list-as-array"
    assert outcome.fix.diff
    assert not outcome.fix.safe

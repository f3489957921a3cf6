from inline_snapshot import snapshot


def test_an_update_in_place_is_mapped(run):
    outcome = run("""
        params, grads = {"w": jnp.ones(2)}, {"w": jnp.ones(2)}
        params -= 0.5 * grads
        assert params["w"].sum() == 1
    """)
    assert outcome.report == snapshot("""\
jaxexplain [container-as-array]: `grads` is a whole pytree, and this operation
  needs one array.
 --> main.py:6
  |
6 | params -= 0.5 * grads
  |                 ^^^^^
   grads is a dict with keys 'w'

`grads` is from
 --> main.py:5
5 | params, grads = {"w": jnp.ones(2)}, {"w": jnp.ones(2)}
  |                                     ^^^^^^^^^^^^^^^^^^

fix: apply the arithmetic to each leaf. (check it)
  - params -= 0.5 * grads
  + params = jax.tree.map(lambda p, g: p - 0.5 * g, params, grads)
  check that every leaf is meant, and that nothing needs the old tree or the
    order of its keys: `tree.map` makes a new one, and sorts them.
more: jaxexplain show container-as-array\
""")
    assert outcome.repaired()


def test_an_elementwise_function_is_mapped(run):
    outcome = run("""
        params = {"w": jnp.ones(2)}
        zeros = jnp.zeros_like(params)
        assert zeros["w"].sum() == 0
    """)
    assert outcome.cause == "container-as-array"
    assert "jax.tree.map(jnp.zeros_like, params)" in outcome.repaired()


def test_a_pair_of_results_is_unpacked(run):
    outcome = run("""
        def forward(x):
            return x * 2, {"calls": 1}
        out = forward(jnp.ones(2))
        assert jnp.sum(out) == 4
    """)
    assert outcome.cause == "container-as-array"
    assert "out, _ = forward" in outcome.repaired()


def test_dicts_without_arrays_are_not_ours(run):
    outcome = run("""
        {"a": 1} - {"a": 2}
    """)
    assert outcome.diagnosis is None


def test_a_field_that_was_never_set_is_another_cause(run):
    outcome = run("""
        import equinox as eqx
        class Grid(eqx.Module):
            size: int
            def __init__(self):
                pass
        Grid()
    """)
    assert outcome.cause == "module-definition"

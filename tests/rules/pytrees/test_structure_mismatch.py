from inline_snapshot import snapshot


def test_a_loss_left_beside_the_gradients(run):
    outcome = run("""
        x = jnp.ones(3)
        p = {"w": x}
        g = jax.value_and_grad(lambda p: p["w"].sum())(p)
        jax.tree.map(lambda a, b: a - b, p, g)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [structure-mismatch]: `jax.tree.map` needs `p` and `g` to have the
  same structure.
 --> main.py:8
  |
8 | jax.tree.map(lambda a, b: a - b, p, g)
  | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
   g is a tuple of 2, but p is a dict with keys 'w'

fix: use `g[1]`, which has the structure of `p`. (check it)
  - jax.tree.map(lambda a, b: a - b, p, g)
  + jax.tree.map(lambda a, b: a - b, p, g[1])
more: jaxexplain show structure-mismatch\
""")
    assert "g[1]" in outcome.repaired()


def test_an_optimiser_state_of_other_parameters(run):
    outcome = run("""
        import optax
        x = jnp.ones(3)
        p = {"w": x, "b": x}
        tx = optax.adam(.1)
        s = tx.init({"w": x})
        tx.update(jax.grad(lambda p: p["w"].sum())(p), s)
    """)
    assert outcome.cause == "structure-mismatch"
    assert "lacks 'b'" in outcome.report


def test_a_chex_assertion(run):
    outcome = run("""
        import chex
        x = jnp.ones(3)
        chex.assert_trees_all_close({"a": x}, {"b": x})
    """)
    assert outcome.cause == "structure-mismatch"
    assert "lacks 'a'" in outcome.report


def test_tangents_in_a_list(run):
    outcome = run("""
        x = jnp.ones(3)
        _, f = jax.linearize(lambda a: a[0], (x, x))
        f([x, x])
    """)
    assert outcome.cause == "structure-mismatch"
    assert "f((x, x))" in outcome.repaired()


def test_is_leaf_is_respected(run):
    outcome = run("""
        x = jnp.ones(3)
        jax.tree.map(lambda a, b: a, {"a": None, "b": [x]}, {"a": x, "b": [x, x]}, is_leaf=lambda v: v is None)
    """)
    assert outcome.cause == "structure-mismatch"
    assert "['b'] has 2 items" in outcome.report


def test_a_missing_tangent(run):
    outcome = run("""
        p = {"a": 1.0, "b": 2.0}
        jax.jvp(lambda p: p["a"] * p["b"], (p,), ({"a": 1.0},))
    """)
    assert outcome.cause == "structure-mismatch"
    assert '"b": 0.0' in outcome.repaired()


def test_an_error_in_the_mapped_function_is_not_ours(run):
    outcome = run("""
        x = jnp.ones(3)
        jax.tree.map(lambda a, b: int("a"), [x], [[x]])
    """)
    assert outcome.diagnosis is None


def test_an_optimiser_state_made_one_level_up_is_fixed_at_init(run):
    outcome = run("""
        import optax
        variables = {"params": {"w": jnp.ones(3)}}
        tx = optax.adam(.1)
        state = tx.init(variables)
        tx.update({"w": jnp.ones(3)}, state)
    """)
    assert "`init` only the `['params']`" in outcome.fix.summary

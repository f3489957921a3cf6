from inline_snapshot import snapshot


def test_a_function_in_a_dict_gets_partial(run):
    outcome = run("""
        net = {"w": 2.0, "act": jnp.tanh}
        assert jax.jit(lambda net: net["act"](net["w"]))(net) < 1
    """)
    assert outcome.report == snapshot("""\
jaxexplain [callable-leaf]: `net['act']` is a function, and `jit` takes only
  arrays and numbers.
 --> main.py:6
  |
6 | assert jax.jit(lambda net: net["act"](net["w"]))(net) < 1
  |                                                  ^^^
   net['act'] is the function `tanh`

fix: wrap it in `jax.tree_util.Partial`, which is a pytree that carries a
  function. (check it)
  main.py:5
  - net = {"w": 2.0, "act": jnp.tanh}
  + net = {"w": 2.0, "act": jax.tree_util.Partial(jnp.tanh)}
  check that it takes few values: each compiles again; and that nothing it
    holds or reads changes later: the trace keeps the old values.
or: keep it out of the traced data, and close over it.
note: JAX suggests static_argnames. That is wrong here: `net` is a dict, which
  cannot be hashed.
more: jaxexplain show callable-leaf\
""")
    assert outcome.repaired()


def test_optax_gets_the_filtered_model(run):
    outcome = run("""
        import equinox as eqx, optax
        model = eqx.nn.MLP(1, 1, 1, 1, key=jax.random.key(0))
        state = optax.adam(0.1).init(model)
    """)
    assert outcome.cause == "callable-leaf"
    assert "eqx.filter(model, eqx.is_array)" in outcome.repaired()


def test_a_method_that_was_not_called(run):
    outcome = run("""
        total = jnp.ones(2).sum
        assert jnp.sqrt(total) > 1
    """)
    assert outcome.cause == "callable-leaf"
    assert ".sum()" in outcome.repaired()


def test_a_function_that_vmap_does_not_map_is_innocent(run):
    outcome = run("""
        jax.vmap(lambda f, x: f(x).missing, in_axes=(None, 0))(jnp.sin, jnp.ones(2))
    """)
    assert outcome.diagnosis is None


def test_a_method_is_uncalled_only_where_the_function_computes_with_it(run):
    program = """
        class Gauge:
            def level(self):
                return 1.0
        @jax.jit
        def above(given):
            place = given["place"]
            return 2.0 - place["level"]{}
        above({{"place": {{"level": Gauge().level}}}})
    """
    assert "Gauge().level()" in run(program.format("")).repaired()
    assert "Partial" in run(program.format("()")).fix.summary

from inline_snapshot import snapshot


def test_a_field_used_as_a_shape_is_static(run):
    outcome = run("""
        from dataclasses import dataclass
        x = jnp.ones(3)
        @dataclass
        class C:
            w: jax.Array
            n: int
            lr: float
            name: str = "a"
        def helper(k):
            return jnp.zeros(k)
        @jax.jit
        def f(s):
            n = s["c"].n
            return helper(n + 1).sum() + s["c"].w * s["c"].lr
        f({"c": C(x, 2, .1)})
    """)
    assert outcome.report == snapshot("""\
jaxexplain [unregistered-class]: `C` is not a pytree, so `jit` cannot look
  inside it.
  --> main.py:19
   |
19 | f({"c": C(x, 2, .1)})
   |         ^^^^^^^^^^^
   s['c'] is a C (main.py:8) with w: float32[3], n: int, lr: float, name: str

fix: register `C` as a pytree, keeping `n` and `name` static. (check it)
  main.py:6
  + from functools import partial
    x = jnp.ones(3)
  + @partial(jax.tree_util.register_dataclass, data_fields=["w", "lr"], meta_fields=["n", "name"])
    @dataclass
  check which fields are data and which are static: JAX now traces the data of
    every instance, and rebuilds it from these fields alone.
note: `n` is static because main.py:17 needs it as a Python value.
note: JAX suggests static_argnames. That is wrong here: `s` is a dict, which
  cannot be hashed.
more: jaxexplain show unregistered-class\
""")
    assert 'meta_fields=["n", "name"]' in outcome.repaired()


def test_nested_classes_are_registered_together(run):
    outcome = run("""
        x = jnp.ones(3)
        class In:
            def __init__(self):
                self.a = x
                self.act = jnp.tanh
                self.dims = [1,2]
        class Out:
            def __init__(self):
                self.i = [In(), In()]
                self.k = 3
        jax.jit(lambda o: o.i[0].act(o.i[0].a) * o.k)(Out())
    """)
    assert outcome.cause == "unregistered-class"
    assert "class In:" in outcome.repaired()


def test_inside_an_equinox_model_it_becomes_a_module(run):
    outcome = run("""
        import equinox as eqx
        x = jnp.ones(3)
        class Head:
            def __init__(self):
                self.w = x
                self.n = 3
        class M(eqx.Module):
            h: Head
        jax.grad(lambda m: m.h.w.sum())(M(Head()))
    """)
    assert outcome.cause == "unregistered-class"
    assert "Head(eqx.Module)" in outcome.repaired()


def test_filter_jit_fails_to_hash_it(run):
    outcome = run("""
        from dataclasses import dataclass
        import equinox as eqx
        x = jnp.ones(3)
        @dataclass
        class S:
            w: jax.Array
            t: str
        eqx.filter_jit(lambda s: s.w)(S(x, "a"))
    """)
    assert outcome.cause == "unregistered-class"
    assert "S(eqx.Module)" in outcome.repaired()


def test_tree_map_hands_over_the_whole_instance(run):
    outcome = run("""
        from dataclasses import dataclass
        x = jnp.ones(3)
        @dataclass
        class S:
            w: jax.Array
        a = S(x)
        jax.tree.map(lambda p, g: p - 0.1 * g, a, a)
    """)
    assert outcome.cause == "unregistered-class"
    assert "register_dataclass" in outcome.repaired()


def test_a_frozen_result(run):
    outcome = run("""
        import attrs
        x = jnp.ones(3)
        @attrs.frozen
        class S:
            w: jax.Array
        jax.vmap(lambda v: S(v))(x)
    """)
    assert outcome.cause == "unregistered-class"
    assert "object.__setattr__" in outcome.repaired()


def test_a_typo_on_a_deliberate_leaf_is_not_ours(run):
    outcome = run("""
        x = jnp.ones(3)
        class C:
            def __init__(self):
                self.w = x
        jax.tree.map(lambda c: c.ww, [C()])
    """)
    assert outcome.diagnosis is None


def test_a_module_that_jax_mistakes_for_a_scalar_because_it_has_a_dtype(run):
    outcome = run("""
        import flax.linen as nn
        @jax.jit
        def predict(model, variables, x):
            return model.apply(variables, x)
        model, x = nn.Dense(2), jnp.ones(3)
        out = predict(model, model.init(jax.random.key(0), x), x)
        assert out.shape == (2,)
    """)
    assert (outcome.cause, outcome.paths) == ("unregistered-class", ["model"])
    assert 'static_argnames="model"' in outcome.repaired().replace("'", '"')


def test_a_use_in_another_file_makes_a_field_static(run_files):
    outcome = run_files(
        """
        from dataclasses import dataclass
        from padding import padded
        @dataclass
        class C:
            w: jax.Array
            n: int
        jax.jit(lambda c: padded(c.w, c.n))(C(jnp.ones(3), 2))
        """,
        padding="""
        def padded(values, count):
            return jnp.concatenate([values, jnp.zeros(count)])
        """,
    )
    assert 'meta_fields=["n"]' in outcome.repaired()

from inline_snapshot import snapshot


def test_an_array_is_no_longer_static(run):
    outcome = run("""
        from functools import partial
        x = jnp.ones(3)
        @partial(jax.jit, static_argnums=(1, 2))
        def f(v, m, n):
            return v * m + jnp.ones(n)
        f(x, x, 3)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [unhashable-static]: `m` is static, so JAX has to hash it, and a JAX
  array cannot be hashed.
  --> main.py:10
   |
10 | f(x, x, 3)
   |      ^
   m is float32[3], passed as `x`

`m` is from
 --> main.py:6
6 | x = jnp.ones(3)
  |     ^^^^^^^^^^^

fix: remove `m` from the static arguments, so that its arrays are traced.
  (check it)
  main.py:7
  - @partial(jax.jit, static_argnums=(1, 2))
  + @partial(jax.jit, static_argnums=2)
  check that the function needs none of it as a Python value.
more: jaxexplain show unhashable-static\
""")
    assert "static_argnums=2" in outcome.repaired()


def test_a_dataclass_is_frozen(run):
    outcome = run("""
        from dataclasses import dataclass
        from functools import partial
        x = jnp.ones(3)
        @dataclass
        class C:
            n: int
        @partial(jax.jit, static_argnums=1)
        def f(v, c):
            return v * c.n
        f(x, C(2))
    """)
    assert outcome.cause == "unhashable-static"
    assert "frozen=True" in outcome.repaired()


def test_a_list_deep_in_a_temporary(run):
    outcome = run("""
        from dataclasses import dataclass
        @dataclass(frozen=True)
        class C:
            shape: tuple
        jax.jit(lambda c: jnp.ones(c.shape), static_argnums=0)(C([2]))
    """)
    assert outcome.cause == "unhashable-static"
    assert "C((2,))" in outcome.repaired()


def test_a_callable_loop_body(run):
    outcome = run("""
        from dataclasses import dataclass
        x = jnp.ones(3)
        @dataclass
        class C:
            k: float
            def __call__(self, c, v):
                return c + self.k * v, None
        jax.lax.scan(C(1.), 0., x)
    """)
    assert outcome.cause == "unhashable-static"
    assert "partial(C(1.))" in outcome.repaired()


def test_the_users_own_unhashable_key_is_not_ours(run):
    outcome = run("""
        x = jnp.ones(3)
        jax.jit(lambda v: {[1]: v})(x)
    """)
    assert outcome.diagnosis is None

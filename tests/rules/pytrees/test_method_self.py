from inline_snapshot import snapshot


def test_an_object_with_arrays_is_registered(run):
    outcome = run("""
        x = jnp.ones(3)
        class A:
            def __init__(self):
                self.w = x
            @jax.jit
            def __call__(self, v):
                return self.w * v
        A()(x)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [method-self]: `jit` decorates the method `A.__call__`, so it takes
  `self` for data, and `A` is not a pytree.
  --> main.py:12
   |
12 | A()(x)
   | ^^^^^^
   self is an A (main.py:6) with w: float32[3]

fix: register `A` as a pytree. (check it)
  main.py:6
  + @jax.tree_util.register_pytree_node_class
    class A:
  main.py:12
  +     def tree_flatten(self):
  +         return (self.w,), None
  +
  +     @classmethod
  +     def tree_unflatten(cls, aux, children):
  +         new = object.__new__(cls)
  +         (new.w,) = children
  +         return new
  check which fields are data and which are static: JAX now traces the data of
    every instance, and rebuilds it from these fields alone.
or: make `self` static with `static_argnames`. It compiles once for each value.
  Its fields must not change afterwards. (check it)
  main.py:4
  + from functools import partial
  main.py:9
  -     @jax.jit
  +     @partial(jax.jit, static_argnames="self")
  check that it takes few values: each compiles again; and that nothing it
    holds or reads changes later: the trace keeps the old values.
more: jaxexplain show method-self\
""")
    assert "register_pytree_node_class" in outcome.repaired()


def test_vmap_leaves_self_out(run):
    outcome = run("""
        x = jnp.ones(3)
        class A:
            def __init__(self):
                self.w = 2.0
            @jax.vmap
            def f(self, v):
                return self.w * v
        A().f(x)
    """)
    assert outcome.cause == "method-self"
    assert "in_axes=(None, 0)" in outcome.repaired()


def test_grad_skips_self(run):
    outcome = run("""
        class A:
            def __init__(self):
                self.w = 2.0
            @jax.grad
            def f(self, v):
                return self.w * v
        A().f(1.)
    """)
    assert outcome.cause == "method-self"
    assert "argnums=1" in outcome.repaired()


def test_a_method_that_assigns_gets_advice(run):
    outcome = run("""
        class A:
            def __init__(self):
                self.n = 0
            @jax.jit
            def step(self):
                self.n += 1
        A().step()
    """)
    assert outcome.cause == "method-self"
    assert "staticmethod" in outcome.report


def test_a_slip_in_a_static_method_is_not_ours(run):
    outcome = run("""
        from functools import partial
        x = jnp.ones(3)
        class A:
            @partial(jax.jit, static_argnums=0)
            def f(self, v):
                return self.missing * v
        A().f(x)
    """)
    assert outcome.diagnosis is None

from inline_snapshot import snapshot


def test_a_subclass_that_adds_a_field(run):
    outcome = run("""
        x = jnp.ones(3)
        @jax.tree_util.register_pytree_node_class
        class B:
            def __init__(self, a):
                self.a = a
            def tree_flatten(self):
                return (self.a,), None
            @classmethod
            def tree_unflatten(cls, aux, c):
                return cls(*c)
        class C(B):
            def __init__(self, a, b):
                super().__init__(a)
                self.b = b
        jax.jit(lambda c: c.b)(C(x, x))
    """)
    assert outcome.report == snapshot("""\
jaxexplain [unregistered-subclass]: `B` is a pytree, but its subclass `C` does
  not inherit that, so `jit` takes it for one leaf.
  --> main.py:19
   |
19 | jax.jit(lambda c: c.b)(C(x, x))
   |                        ^^^^^^^
   c is a C (main.py:15) with a: float32[3], b: float32[3]

fix: register `C` as a pytree. (check it)
  main.py:15
  + @jax.tree_util.register_pytree_node_class
    class C(B):
  main.py:19
  +     def tree_flatten(self):
  +         return (self.a, self.b), None
  +
  +     @classmethod
  +     def tree_unflatten(cls, aux, children):
  +         new = object.__new__(cls)
  +         new.a, new.b = children
  +         return new
  check which fields are data and which are static: JAX now traces the data of
    every instance, and rebuilds it from these fields alone.
note: JAX suggests static_argnames. That is wrong here: `c` is data, and a
  static argument is a hashable constant.
more: jaxexplain show unregistered-subclass\
""")
    assert "(self.a, self.b)" in outcome.repaired()


def test_a_dict_that_is_its_own_namespace(run):
    outcome = run("""
        x = jnp.ones(3)
        class A(dict):
            def __init__(self, *a, **k):
                super().__init__(*a, **k)
                self.__dict__ = self
        jax.jit(lambda a: a.w)(A(w=x))
    """)
    assert outcome.cause == "unregistered-subclass"
    assert "new.__dict__ = new" in outcome.repaired()


def test_a_getattr_that_raises_key_error(run):
    outcome = run("""
        x = jnp.ones(3)
        class A(dict):
            def __getattr__(self, k):
                return self[k]
        jax.jit(lambda a: a.w)(A(w=x))
    """)
    assert outcome.cause == "unregistered-subclass"
    assert "zip(keys, children)" in outcome.repaired()


def test_a_tuple_with_its_own_new(run):
    outcome = run("""
        x = jnp.ones(3)
        class A(tuple):
            def __new__(cls, a, b):
                return super().__new__(cls, (a, b))
        jax.jit(lambda a: a[0])(A(x, x))
    """)
    assert outcome.cause == "unregistered-subclass"
    assert "tuple.__new__" in outcome.repaired()


def test_a_list_keeps_its_attributes(run):
    outcome = run("""
        x = jnp.ones(3)
        class A(list):
            def __init__(self, items, name):
                super().__init__(items)
                self.name = name
                self.w = x
        assert jax.jit(lambda a: a)(A([x], "n")).name == "n"
    """)
    assert outcome.cause == "unregistered-subclass"
    assert "new.name = name" in outcome.repaired()


def test_a_chex_dataclass(run):
    outcome = run("""
        import chex
        x = jnp.ones(3)
        from flax.training import train_state
        @chex.dataclass
        class B:
            a: jax.Array
        class C(B):
            def f(self):
                return self.a
        jax.jit(lambda c: c.f())(C(a=x))
    """)
    assert outcome.cause == "unregistered-subclass"
    assert "@chex.dataclass\nclass C" in outcome.repaired()


def test_a_namedtuple_subclass_is_never_blamed(run):
    outcome = run("""
        import collections
        x = jnp.ones(3)
        class A(collections.namedtuple("A", "a")):
            pass
        jax.jit(lambda a: a.b)(A(x))
    """)
    assert outcome.diagnosis is None

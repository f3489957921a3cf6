from inline_snapshot import snapshot


def test_a_temporary_argument(run):
    outcome = run("""
        from flax import struct
        x = jnp.ones(3)
        @struct.dataclass
        class E:
            w: jax.Array
            m: np.ndarray = struct.field(pytree_node=False)
        f = jax.jit(lambda e: e.w * e.m)
        f(E(x, np.ones(3)))
        f(E(x, np.ones(3)))
    """)
    assert outcome.report == snapshot("""\
jaxexplain [array-in-aux-data]: `E` keeps an array in its static data, which
  JAX has to compare with `==` and hash.
  --> main.py:13
   |
13 | f(E(x, np.ones(3)))
   |   ^^^^^^^^^^^^^^^^
   e.m is an array

fix: make `m` a data field, not static. (check it)
  main.py:10
  -     m: np.ndarray = struct.field(pytree_node=False)
  +     m: np.ndarray
  check that gradients, optimisers and `tree.map` may reach that field: it is
    traced now.
more: jaxexplain show array-in-aux-data\
""")
    assert "m: np.ndarray\n" in outcome.repaired()


def test_an_equinox_static_field(run):
    outcome = run("""
        import equinox as eqx
        x = jnp.ones(3)
        class E(eqx.Module):
            w: jax.Array
            m: jax.Array = eqx.field(static=True)
        f = eqx.filter_jit(lambda e: e.w * e.m)
        f(E(x, x))
        f(E(x, x + 1))
    """)
    assert outcome.cause == "array-in-aux-data"
    assert "m: jax.Array\n" in outcome.repaired()


def test_a_loop_carry(run):
    outcome = run("""
        from flax import struct
        x = jnp.ones(3)
        @struct.dataclass
        class E:
            w: jax.Array
            m: jax.Array = struct.field(pytree_node=False)
        jax.lax.scan(lambda e, _: (E(e.w, e.w * 2), None), E(x, x), x)
    """)
    assert outcome.cause == "array-in-aux-data"
    assert "m: jax.Array\n" in outcome.repaired()


def test_an_escaped_tracer(run):
    outcome = run("""
        from flax import struct
        x = jnp.ones(3)
        @struct.dataclass
        class E:
            w: jax.Array
            m: jax.Array = struct.field(pytree_node=False)
        e = jax.jit(lambda v: E(v, v * 2))(x)
        e.m + 1
    """)
    assert outcome.cause == "array-in-aux-data"
    assert "m: jax.Array\n" in outcome.repaired()


def test_numpys_own_ambiguous_truth_is_not_ours(run):
    outcome = run("""
        bool(np.ones(2) == np.ones(2))
    """)
    assert outcome.diagnosis is None

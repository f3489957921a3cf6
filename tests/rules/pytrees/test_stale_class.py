from inline_snapshot import snapshot


def test_an_old_instance_starts_a_loop(run):
    outcome = run("""
        from typing import NamedTuple
        x = jnp.ones(3)
        class A(NamedTuple):
            a: int
        old = A(x)
        class A(NamedTuple):
            a: int
        jax.lax.scan(lambda c, _: (A(c.a), None), old, x)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [stale-class]: `A` has been defined again since this instance was
  made. To JAX the two are different types.
  --> main.py:12
   |
12 | jax.lax.scan(lambda c, _: (A(c.a), None), old, x)
   |                                           ^^^
   old is an instance of an earlier `A`

`old` is from
 --> main.py:9
9 | old = A(x)
  |       ^^^^

fix: create the instance again from the new class. In a notebook, re-run the
  cells that make it, and those that jit functions of it.
or: keep its values, and copy them into the new class.
    A(**old._asdict())
more: jaxexplain show stale-class\
""")
    assert "earlier `A`" in outcome.report


def test_only_the_new_class_is_registered(run):
    outcome = run("""
        from dataclasses import dataclass
        x = jnp.ones(3)
        @dataclass
        class A:
            a: int
        old = A(x)
        @jax.tree_util.register_dataclass
        @dataclass
        class A:
            a: int
        jax.jit(lambda c: c.a)(old)
    """)
    assert outcome.cause == "stale-class"
    assert "Only the new class" in outcome.report


def test_an_old_instance_alone_is_sound(run):
    outcome = run("""
        from typing import NamedTuple
        x = jnp.ones(3)
        class A(NamedTuple):
            a: int
        old = A(x)
        class A(NamedTuple):
            b: int
        jax.jit(lambda a: a.b)(old)
    """)
    assert outcome.diagnosis is None

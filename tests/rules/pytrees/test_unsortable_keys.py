from inline_snapshot import snapshot


def test_mixed_keys(run):
    outcome = run("""
        x = jnp.ones(3)
        d = {0: x, "b": x}
        jax.tree.map(lambda v: v, {"p": d})
    """)
    assert outcome.report == snapshot("""\
jaxexplain [unsortable-keys]: JAX sorts the keys of a dict, and it cannot
  compare `int` and `str`.
 --> main.py:7
  |
7 | jax.tree.map(lambda v: v, {"p": d})
  |                                 ^
   d is a dict with keys such as 0 and 'b'

`d` is from
 --> main.py:6
6 | d = {0: x, "b": x}
  |     ^^^^^^^^^^^^^^

fix: use keys of one sortable type, such as string keys throughout.
or: use `collections.OrderedDict`, whose keys JAX keeps in their order.
more: jaxexplain show unsortable-keys\
""")
    assert "`int` and `str`" in outcome.report


def test_an_enum_of_strings_in_a_result(run):
    outcome = run("""
        x = jnp.ones(3)
        import enum
        class Side(enum.Enum):
            L = "l"
            R = "r"
        jax.vmap(lambda v: {side: v for side in Side})(x)
    """)
    assert outcome.cause == "unsortable-keys"
    assert "__lt__" in outcome.repaired()


def test_the_users_own_sort_is_not_ours(run):
    outcome = run("""
        x = jnp.ones(3)
        sorted({0: x, "b": x})
    """)
    assert outcome.diagnosis is None

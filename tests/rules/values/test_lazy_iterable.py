import pytest
from inline_snapshot import snapshot


def test_a_range_to_scan_over(run):
    outcome = run("""
        jax.lax.scan(lambda c, i: (c + i, None), 0, range(3))
    """)
    assert outcome.report == snapshot("""\
jaxexplain [lazy-iterable]: `range(3)` is a range. JAX does not iterate over
  one: `scan` needs the items themselves.
 --> main.py:5
  |
5 | jax.lax.scan(lambda c, i: (c + i, None), 0, range(3))
  |                                             ^^^^^^^^
   range(3) is a range

fix: make it an array, with `jnp.arange`. (check it)
  - jax.lax.scan(lambda c, i: (c + i, None), 0, range(3))
  + jax.lax.scan(lambda c, i: (c + i, None), 0, jnp.arange(3))
  check that no Python loop or index needs its items as ints.
more: jaxexplain show lazy-iterable\
""")


def test_a_dict_view_is_listed(run):
    outcome = run("""
        norms = {"a": 1.0, "b": 2.0}
        assert jnp.array(norms.values()).sum() == 3
    """)
    assert outcome.cause == "lazy-iterable"
    assert "list(norms.values())" in outcome.repaired()


def test_a_zip_becomes_a_tuple(run):
    outcome = run("""
        a = b = jnp.ones(2)
        assert jax.vmap(lambda p: p[0] + p[1])(zip(a, b)).sum() == 4
    """)
    assert outcome.cause == "lazy-iterable"
    assert "((a, b))" in outcome.repaired()


def test_jnp_array_takes_a_range(run):
    outcome = run("""
        jnp.array(range(3), dtype="nonsense")
    """)
    assert outcome.cause == "unrecognised"


@pytest.mark.parametrize(
    "made",
    [
        "(n * 2 for n in [1, 2])",
        "(row for row in jnp.arange(2))",
        "map(float, np.arange(2))",
        "map(min, itertools.count(), [5, 6])",
        "filter(None, reversed([1, 0, 2]))",
    ],
)
def test_an_iterator_that_ends_is_listed_where_it_is_used(made, run):
    outcome = run(f"import itertools\nitems = {made}\nassert jnp.array(items).size == 2")
    assert "uses it up" in outcome.fix._check
    assert "jnp.array(list(items))" in outcome.repaired()


@pytest.mark.parametrize(
    "made",
    [
        "itertools.count()",
        "itertools.repeat(1)",
        "map(float, itertools.cycle([1, 2]))",
        "(n for n in itertools.count())",
        "(n for start in [0] for n in itertools.count(start))",
        "iter(int, 1)",
        "forever()",
    ],
)
def test_one_that_may_not_end_gets_no_patch(made, run):
    outcome = run(f"""
        import itertools
        def forever():
            while True:
                yield 1
        items = {made}
        jax.jit(lambda x: x)(items)
    """)
    assert outcome.cause == "lazy-iterable" and outcome.fix.code == "next(items)"
    assert not any(fix.diff for fix in outcome.diagnosis.fixes)

import jax
import pytest
from inline_snapshot import snapshot

# Each program, and a part of its text once it is repaired.
PATCHED = {
    "unused-output": (
        """
        final, _ = jax.lax.scan(lambda c, x: c + x, 0.0, jnp.ones(3))
        assert final == 3
        """,
        "(c + x, None)",
    ),
    "flat-triple": (
        """
        def step(state, x):
            a, b = state
            return b, a + b, a
        _, firsts = jax.lax.scan(step, (0, 1), length=4)
        assert firsts[-1] == 2
        """,
        "return (b, a + b), a",
    ),
    "reversed": (
        """
        def step(h, x):
            h = h + x
            return h.sum(), h
        h, sums = jax.lax.scan(step, jnp.zeros(2), jnp.ones(3))
        assert sums[-1] == 6
        """,
        "return h, h.sum()",
    ),
    "history": (
        """
        def step(level, x):
            return level + x
        last, levels = jax.lax.scan(step, 0.0, jnp.ones(3))
        assert levels[1] == 2
        """,
        "return level, level",
    ),
    "dict-carry": (
        """
        step = lambda s, x: {"a": s["a"] + x, "b": s["b"]}
        final = jax.lax.scan(step, {"a": 0.0, "b": 1.0}, jnp.ones(3))[0]
        assert final["a"] == 3
        """,
        "}, None)",
    ),
    "output-only": (
        "_, doubled = jax.lax.scan(lambda c, x: 2 * x, None, jnp.ones(3))",
        "(c, 2 * x)",
    ),
    "haiku": (
        """
        import haiku as hk
        def net(xs):
            final, _ = hk.scan(lambda c, x: c + x, jnp.zeros(3), xs)
            return final
        hk.transform(net).init(jax.random.key(0), jnp.ones((4, 3)))
        """,
        "(c + x, None)",
    ),
    "nnx": (
        """
        from flax import nnx
        @nnx.scan(in_axes=(nnx.Carry, 0), out_axes=(nnx.Carry, 0))
        def step(h, x):
            return h + x
        h, _ = step(jnp.zeros(3), jnp.ones((4, 3)))
        """,
        "return h + x, None",
    ),
    "linen": (
        """
        import flax.linen as nn
        class Block(nn.Module):
            def __call__(self, h, x):
                return h + x
        class Net(nn.Module):
            @nn.compact
            def __call__(self, xs):
                h, _ = nn.scan(Block)()(jnp.zeros(3), xs)
                return h
        Net().init(jax.random.key(0), jnp.ones((4, 3)))
        """,
        "return h + x, None",
    ),
    "namedtuple-carry": (
        """
        from collections import namedtuple
        Walk = namedtuple("Walk", "x v n")
        end, _ = jax.lax.scan(lambda w, _: w._replace(n=w.n + 1), Walk(0.0, 1.0, 0), length=3)
        """,
        "+ 1), None)",
    ),
}
# Each program, and a part of its report.
ADVISED = {
    "no-return": (
        """
        def step(c, x):
            c = c + x
        jax.lax.scan(step, 0.0, jnp.ones(3))
        """,
        "returns nothing",
    ),
}


def test_the_report(run):
    outcome = run("""
        def step(state, x):
            total, count = state
            return total + x, count + 1
        (total, count), _ = jax.lax.scan(step, (0.0, 0), jnp.ones(3))
        assert count == 3
    """)
    assert outcome.report == snapshot("""\
jaxexplain [scan-return-pair]: `step` returns only the carry, and `scan` needs
  a pair (carry, output).
 --> main.py:7
  |
7 |     return total + x, count + 1
  |            ^^^^^^^^^^^^^^^^^^^^
   step(...) is (float32[], int32[]). Its carry `state` is (float32[], int32[])

fix: return None as the output, since only the last carry is used. (check it)
  -     return total + x, count + 1
  +     return (total + x, count + 1), None
  check which value is the carry, and which the output.
note: JAX reports a carry mismatch because it takes the first item for the
  carry.
more: jaxexplain show scan-return-pair\
""")
    assert outcome.repaired()


@pytest.mark.parametrize("name", PATCHED)
def test_the_patch_repairs_it(run, name):
    if name == "linen" and not hasattr(jax.api_util, "debug_info"):
        pytest.skip("nn.scan does not run on this JAX")
    program, expected = PATCHED[name]
    outcome = run(program + "\n")
    assert outcome.cause == "scan-return-pair"
    assert expected in outcome.repaired()


@pytest.mark.parametrize("name", ADVISED)
def test_unknown_intent_gets_advice_and_no_patch(run, name):
    program, expected = ADVISED[name]
    outcome = run(program)
    assert outcome.cause == "scan-return-pair"
    assert expected in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


def test_an_ordinary_slip_nearby_is_not_blamed(run):
    outcome = run("""
        def step(carry, x):
            total, count, peak = carry
            return (total, count), x
        jax.lax.scan(step, (0.0, 0), jnp.ones(3))
    """)
    assert outcome.diagnosis is None


def test_a_body_that_another_file_calls_too_is_not_patched(run_files):
    outcome = run_files(
        """
        from cells import step
        step(0.0, 1.0)
        final, _ = jax.lax.scan(step, 0.0, jnp.ones(3))
        """,
        cells="def step(c, x):\n    return c + x\n",
    )
    assert outcome.cause == "scan-return-pair"
    assert not outcome.fix.safe and outcome.fix.diff is None

import jax
import pytest
from inline_snapshot import snapshot

# Each program, and a part of its text once it is repaired.
PATCHED = {
    "integer-array": (
        """
        start = jnp.array([1, 2])
        end = jax.lax.fori_loop(0, 2, lambda i, x: x / 2, start)
        assert end[0] == 0.25
        """,
        "jnp.array([1, 2], dtype=jnp.float32)",
    ),
    "scalar-start": (
        """
        def total(rows):
            return jax.lax.scan(lambda acc, row: (acc + row, None), 0.0, rows)[0]
        assert total(jnp.ones((4, 3))).shape == (3,)
        """,
        "jnp.zeros(rows.shape[1:])",
    ),
    "narrow-dtype": (
        """
        h = jax.lax.fori_loop(0, 2, lambda i, h: h + jnp.ones(2), jnp.zeros(2, jnp.bfloat16))
        """,
        ".astype(jnp.bfloat16)",
    ),
    "list-for-tuple": (
        "jax.lax.while_loop(lambda s: s[0] < 3, lambda s: [s[0] + 1, s[1]], (0, 1.0))",
        "lambda s: (s[0] + 1, s[1])",
    ),
    "dropped-key": (
        'jax.lax.fori_loop(0, 2, lambda i, s: {"x": s["x"] + 1}, {"x": 0.0, "rate": 0.5})',
        '"rate": s["rate"]',
    ),
    "extra-axis": (
        "jax.lax.fori_loop(0, 2, lambda i, t: t + jnp.ones(1), 0.0)",
        ".squeeze()",
    ),
    "haiku": (
        """
        import haiku as hk
        def net(xs):
            return hk.scan(lambda c, x: (c + x, None), jnp.zeros(3, int), xs)
        hk.transform(net).apply({}, None, jnp.ones((4, 3)))
        """,
        "jnp.zeros(3, jnp.float32)",
    ),
    "nnx": (
        """
        from flax import nnx
        @nnx.scan(in_axes=(nnx.Carry, 0), out_axes=(nnx.Carry, 0))
        def step(h, x):
            return h + x, x
        step(jnp.zeros(3), jnp.ones((4, 2, 3)))
        """,
        "jnp.zeros((2, 3))",
    ),
    "linen": (
        """
        import flax.linen as nn
        class Cell(nn.Module):
            def __call__(self, h, x):
                return h + x, x
        nn.scan(Cell)().init(jax.random.key(0), jnp.zeros(3), jnp.ones((4, 2, 3)))
        """,
        "jnp.zeros((2, 3))",
    ),
}
# Each program, and a part of its report.
ADVISED = {
    "growing": (
        "jax.lax.fori_loop(0, 2, lambda i, seen: jnp.append(seen, i), jnp.zeros(1))",
        "cannot grow",
    ),
    "old-carry-as-output": (
        "jax.lax.scan(lambda c, x: (c.sum(), c), jnp.ones(2), jnp.ones(3))",
        "comes back as float32[]",
    ),
    "first-step-is-special": (
        """
        def step(mean, x):
            return (x if mean is None else (mean + x) / 2), None
        jax.lax.scan(step, None, jnp.ones(3))
        """,
        "goes in as None",
    ),
}


def test_the_report(run):
    outcome = run("""
        def step(i, state):
            x, n = state
            return n, x
        jax.lax.fori_loop(0, 2, step, (jnp.ones(2), 0))
    """)
    assert outcome.report == snapshot("""\
jaxexplain [carry-mismatch]: `step` changes the shape of the carry. `fori_loop`
  needs it to come back as it went in.
 --> main.py:8
  |
8 | jax.lax.fori_loop(0, 2, step, (jnp.ones(2), 0))
  |                               ^^^^^^^^^^^^^^^^
   state[0] (`x`) goes in as float32[2], from `jnp.ones(2)` (main.py:8), and
     comes back as float32[]
   state[1] (`n`) goes in as float32[], from `0` (main.py:8), and comes back as
     float32[2]

fix: return all parts of the carry, in the order in which the body unpacks
  them. (check it)
  main.py:7
  -     return n, x
  +     return x, n
more: jaxexplain show carry-mismatch\
""")
    assert outcome.repaired()


@pytest.mark.parametrize("name", PATCHED)
def test_the_patch_repairs_it(run, name):
    if name == "linen" and not hasattr(jax.api_util, "debug_info"):
        pytest.skip("nn.scan does not run on this JAX")
    program, expected = PATCHED[name]
    outcome = run(program + "\n")
    assert outcome.cause == "carry-mismatch"
    assert expected in outcome.repaired()


@pytest.mark.parametrize("name", ADVISED)
def test_unknown_intent_gets_advice_and_no_patch(run, name):
    program, expected = ADVISED[name]
    outcome = run(program)
    assert outcome.cause == "carry-mismatch"
    assert expected in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


def test_an_ordinary_slip_nearby_is_not_blamed(run):
    outcome = run("""
        jax.lax.scan(lambda c, x: ({"a": c["b"]}, x), {"a": 0.0}, jnp.ones(3))
    """)
    assert outcome.diagnosis is None

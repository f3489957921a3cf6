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
    "none-by-default": (
        """
        from typing import NamedTuple
        class Memory(NamedTuple):
            total: float
            last: float | None = None
        def step(m, x):
            previous = 0.0 if m.last is None else m.last
            return Memory(m.total + previous, x), None
        jax.lax.scan(step, Memory(total=0.0), jnp.ones(3))
        """,
        "Memory(total=0.0, last=jnp.zeros(()))",
    ),
    "made-by-a-shared-helper": (
        """
        def blank():
            return jnp.zeros(2, int)
        jax.lax.fori_loop(0, 2, lambda i, x: x / 2, blank())
        assert blank().dtype == jnp.int32
        """,
        "blank().astype(jnp.float32)",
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
    "reduced": (
        "jax.lax.scan(lambda c, x: (c.sum(), None), jnp.ones(2), jnp.ones(3))",
        "is float32[] coming back",
    ),
    "first-step-is-special": (
        """
        def step(mean, x):
            return (x if mean is None else (mean + x) / 2), None
        jax.lax.scan(step, None, jnp.ones(3))
        """,
        "mean is None going in",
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
 --> main.py:7
  |
7 |     return n, x
  |            ^^^^
   x is float32[2] going in
   n is float32[] coming back
   n is float32[] going in, and float32[2] coming back
   here: either `n` and `x` are listed in the wrong order: elsewhere it is the
     other way round

`x` going in gets its one axis from
 --> main.py:8
8 | jax.lax.fori_loop(0, 2, step, (jnp.ones(2), 0))
  |                                ^^^^^^^^^^^ shape (2,)

 --> main.py:6
  |
6 |     x, n = state
  |     ^^^^
  = or `x` and `n` are unpacked in the wrong order: elsewhere it is the other
    way round

fix: at main.py:7, swap the two.
or: at main.py:6, swap the two.
more: jaxexplain show carry-mismatch\
""")
    assert outcome.origin is None  # either line may be the one to change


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
    assert not any(fix.diff for fix in outcome.diagnosis.fixes)


def test_an_ordinary_slip_nearby_is_not_blamed(run):
    outcome = run("""
        jax.lax.scan(lambda c, x: ({"a": c["b"]}, x), {"a": 0.0}, jnp.ones(3))
    """)
    assert outcome.diagnosis is None


def scan_of(body, before=""):
    lines = "".join(f"    {line}\n" for line in body.split("; "))
    return f"{before}\ndef step(t, x):\n{lines}jax.lax.scan(step, jnp.int32(0), jnp.ones(3))\n"


def marked(outcome):
    line = outcome.diagnosis.to_dict()["location"]["line"]
    return outcome.path.read_text().splitlines()[line - 1].strip()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("t += 1.0; return t, x", "t += 1\n"),
        ("return t + jnp.where(x > 0, 1.0, 0.0), x", "jnp.where(x > 0, 1, 0)"),
        ("n = t - 1.0; return jnp.maximum(n, 0.0), x", "t - 1\n    return jnp.maximum(n, 0), x"),
        ("stride = 2.0; return t + stride, x", "stride = 2\n"),
        ("return jax.jit(lambda n: n + -2.0)(t), x", "n + -2)"),
    ],
)
def test_a_whole_float_that_promotes_a_counter_becomes_an_integer(run, body, expected):
    outcome = run(scan_of(body))
    assert len(outcome.diagnosis.fixes) == 1 and "as float32" not in outcome.report
    assert outcome.patched().error is None and expected in outcome.path.read_text()


@pytest.mark.parametrize("value", ["t / 2.0", "t + 0.5 + 1.0", "t + 1.0 * x", "t + DT"])
def test_a_carry_that_is_a_float_for_another_reason_starts_as_one(run, value):
    outcome = run(scan_of(f"return {value}, x", before="DT = 1.0"))
    assert "jnp.float32(0)" in outcome.repaired()


def test_a_counter_is_followed_through_a_map_and_a_reset(run):
    outcome = run("""
        def reset():
            return {"position": jnp.zeros(2), "t": jnp.int32(0)}
        def step(s):
            moved = {"position": s["position"] + 1, "t": s["t"] + 1.0}
            done = moved["position"].sum() > 3
            return jax.tree.map(lambda a, b: jnp.where(done, a, b), reset(), moved), done
        start = jax.vmap(lambda _: reset())(jnp.arange(6))
        jax.lax.scan(lambda state, _: jax.vmap(step)(state), start, None, 3)
    """)
    assert marked(outcome).startswith("moved =") and "as float32" not in outcome.report
    assert 's["t"] + 1}' in outcome.repaired()


@pytest.mark.parametrize(
    "loop",
    [
        "jax.lax.scan(lambda s, _: (step(s), None), start, length=2)",
        "jax.lax.fori_loop(0, 2, lambda i, s: step(s), start)",
        "jax.lax.while_loop(lambda s: s[0] < 2, step, start)",
    ],
)
def test_the_line_that_changes_the_type_is_marked_behind_a_call_with_no_model(run, loop):
    outcome = run(f"""
        gain = jnp.arange(2)
        def step(state):
            rate, total = state
            half = rate * 0.5
            summed = total * gain + half
            return rate + 1, jax.lax.optimization_barrier(summed) * 2
        start = jnp.int32(0), jnp.zeros(2, int)
        {loop}
    """)
    assert marked(outcome) == "summed = total * gain + half"

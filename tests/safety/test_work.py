"""A diagnosis does no work in proportion to the user's data, or to code that never ran."""

import operator
import sys
import tracemalloc

import pytest

import jaxexplain
from jaxexplain._values.cheap import is_cheap

FAILURE = "jnp.ones((8, 5)) @ jnp.ones((4, 3))"
MEGABYTES = 8
PROGRAMS = {
    "bytes on a later line": f"N = 2 * 1024**3\n{FAILURE}\nblock = b'0' * N",
    "a power on a later line": f"{FAILURE}\nround(5, -10**8)\n7 ** 10**8\n1 << 10**9",
    "a format on a later line": f"{FAILURE}\n'%0100000000d' % 1\nf'{{1:100000000}}'",
    "a part of the line that never ran": """
        N = 200_000_000
        @jax.jit
        def f(x):
            y = np.sin(x)
            return np.add(y, [0.0] * N, list(range(N))) if x.size == N else y
        f(jnp.ones(3))
    """,
    "a long text": f"""
        import io
        def train(text):
            count = len(text.split()) + len(text.upper() + text) + ("z" in text)
            return {FAILURE} / count
        train(io.StringIO("the quick brown fox " * 1_000_000).read())
    """,
    "a long list and a large dict": f"""
        def train(words, index):
            count = len(words[1:]) + len(sorted(index)) + sum(words)
            return {FAILURE} / count
        train(np.arange(2_000_000).tolist(), dict.fromkeys(np.arange(500_000).tolist()))
    """,
    "a long list in an object that JAX refuses": """
        class Corpus:
            def __init__(self):
                self.w, self.words = jnp.ones(2), np.arange(2_000_000).tolist()
        jax.jit(lambda corpus: corpus.w)(Corpus())
    """,
}


@pytest.mark.parametrize("kind", PROGRAMS)
def test_it_allocates_little(kind, run, monkeypatch):
    from jaxexplain._hosts import annotate

    peaks, investigate = [], annotate._investigate

    def measured(error):
        tracemalloc.start()
        try:
            return investigate(error)
        finally:
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()

    assert run(FAILURE).cause  # the first diagnosis imports the rules
    monkeypatch.setattr(annotate, "_investigate", measured)
    outcome = run(PROGRAMS[kind])
    assert outcome.cause and "cut short" not in outcome.report
    assert max(peaks) < MEGABYTES * 2**20


@pytest.mark.parametrize(
    ("function", "operands", "expected"),
    [
        (operator.mul, ([0], 100), True),
        (operator.mul, (10**9, 10**9), True),
        (operator.mul, (10**9, "ab"), False),
        (operator.pow, (2, 10), True),
        (pow, (2, 10**6), False),
        (round, (5, -(10**7)), False),
        (list, (range(10**12),), False),
        (len, (range(10**12),), True),
        (sorted, ([[0] * 2000],), False),
        (operator.mod, ("%9999999d", 1), False),
        (operator.add, (2**70, 1), False),
    ],
)
def test_what_counts_as_cheap(function, operands, expected):
    assert is_cheap(function, operands) is expected


@pytest.mark.parametrize(
    "use",
    [
        "jnp.ones((8, 5)) @ jnp.ones((cfg * 1, 3))",
        "jax.jit(lambda cfg: cfg.hidden)(cfg)",
        "jax.jit(lambda kind: 1)(Config)",
        "jnp.ones(3) + jnp.ones(Config.make().hidden)",
        "jnp.sum(cfg)",
    ],
)
def test_it_asks_a_metaclass_nothing(use, run):
    outcome = run(f"""
        calls = []
        class Registry(type):
            def __len__(cls): return calls.append("len") or 1
            def __dir__(cls): return calls.append("dir") or type.__dir__(cls)
            def __iter__(cls): return calls.append("iter") or iter(())
            def __getattr__(cls, name):
                calls.append(name)
                raise AttributeError(name)
        class Config(metaclass=Registry):
            def __init__(self):
                self.hidden = 4
            def __mul__(self, other):
                return self.hidden * other
            @classmethod
            def make(cls):
                return cls()
        cfg = Config()
        try:
            {use}
        finally:
            calls.clear()
    """)
    assert outcome.cause and sys.modules["main"].calls == []


def test_a_flag_with_a_method_for_its_type_is_no_fault_of_ours(run, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["main.py", "--seed", "1"])
    outcome = run("""
        import argparse
        p = argparse.ArgumentParser()
        p.add_argument("--seed", type=int)
        p.add_argument("--name", type=str.lower, default="Run")
        jax.random.split(p.parse_args().seed)
    """)
    assert jaxexplain.diagnose(outcome.error).cause == "prng-key"

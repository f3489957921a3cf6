import textwrap

import pytest
from inline_snapshot import snapshot

SETUP = """\
from jax import random
key = random.key(0)
"""


def test_report(run):
    outcome = run("""
        def noise(key):
            return jax.random.normal(key, (3,))
        noise(42)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [prng-key]: `jax.random.normal` needs one PRNG key, but `key` is an
  integer seed.
 --> main.py:6
  |
6 |     return jax.random.normal(key, (3,))
  |                              ^^^
   key is a Python int

`key` is from
 --> main.py:7
7 | noise(42)
  |       ^^

fix: make a key from the seed. One key always gives the same numbers, so split
  it for each draw. (check it)
  main.py:7
  - noise(42)
  + noise(jax.random.key(42))
  check that no two draws get the same key.
more: jaxexplain show prng-key\
""")


@pytest.mark.parametrize(
    ("program", "repair"),
    [
        (
            """
            subkey = random.split(key)
            random.normal(subkey)
            """,
            "key, subkey =",
        ),
        (
            """
            keys = random.split(key, 4)
            random.normal(keys, (2,))
            """,
            "jax.vmap(",
        ),
        ("random.normal((3,), key)", "normal(key, (3,))"),
        (
            """
            a, b = random.PRNGKey(0)
            random.normal(a)
            """,
            "random.split(",
        ),
        ("random.split(np.array([0, 7]))", "uint32"),
        ("random.normal(key + 1)", "fold_in(key, 1)"),
        (
            """
            import flax.linen as nn
            nn.Dense(2).init(0, jnp.ones(3))
            """,
            "random.key(0)",
        ),
    ],
)
def test_the_patch_repairs(run, program, repair):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "prng-key"
    assert repair in outcome.repaired()


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("random.normal(None)", "is None"),
        ("np.asarray(key)", "key_data"),
        (
            """
            import flax.linen as nn
            nn.Dropout(0.5, deterministic=False).apply({}, jnp.ones(3))
            """,
            "rngs=",
        ),
        (
            """
            import equinox as eqx
            eqx.nn.Dropout()(jnp.ones(3))
            """,
            "inference_mode",
        ),
    ],
)
def test_unknown_intent_gets_advice_only(run, program, words):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "prng-key"
    assert words in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


@pytest.mark.parametrize(
    "program", ["random.normal(key, size=3)", "random.normal(key, (2,)) + jnp.ones(3)"]
)
def test_near_misses(run, program):
    assert run(SETUP + textwrap.dedent(program)).cause != "prng-key"


def test_a_seed_is_converted_where_it_is_first_taken_for_a_key(run):
    outcome = run("""
        class Source:
            def __init__(self, seed):
                self.state = seed
            def draw(self):
                self.state, own = jax.random.split(self.state)
                return jax.random.normal(own)
        source = Source(seed=11)
        assert source.draw() != source.draw()
    """)
    assert "self.state = jax.random.key(seed)" in outcome.repaired()

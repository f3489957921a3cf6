import sys
import textwrap

import jax
import pytest
from inline_snapshot import snapshot

SETUP = """\
x = jnp.ones(3)
"""


def test_report(run):
    outcome = run("""
        sizes = jnp.array([2.0, 3.0])
        area = jnp.product(sizes)
        positive = jnp.alltrue(sizes > 0)
    """)
    assert outcome.report.replace(jax.__version__, "X") == snapshot("""\
jaxexplain [removed-api]: `jax.numpy.product` is gone from the installed JAX,
  X. Today it is `jax.numpy.prod`.
 --> main.py:6
  |
6 | area = jnp.product(sizes)
  |        ^^^^^^^^^^^
   jax.numpy.product is from an older JAX

fix: write `jnp.prod`. (check it)
  - area = jnp.product(sizes)
  - positive = jnp.alltrue(sizes > 0)
  + area = jnp.prod(sizes)
  + positive = jnp.all(sizes > 0)
  check that the call now means what it did.
note: The patch also updates `jax.numpy.alltrue`.
more: jaxexplain show removed-api\
""")


@pytest.mark.parametrize(
    ("program", "repair"),
    [
        ("jax.tree_multimap(jnp.add, x, x)", "jax.tree.map(jnp.add"),
        (
            "jax.ops.index_add(jax.ops.index_update(x + 1, jax.ops.index[1:], 0), 0, jnp.NINF)",
            "(x + 1).at[1:].set(0).at[0].add(-jnp.inf)",
        ),
        (
            """
            from jax.ops import index, index_update
            index_update(x, index[0], 2)
            """,
            "x.at[0].set(2)",
        ),
        ("from jax.config import config", "from jax import config"),
        (
            "from jax.experimental import optimizers as opt, sparse",
            "from jax.example_libraries import optimizers as opt",
        ),
        (
            """
            import jax.experimental.stax
            jax.experimental.stax.Dense(2)
            """,
            "jax.example_libraries.stax.Dense",
        ),
        ("isinstance(x, jnp.DeviceArray)", "jax.Array"),
        ("jnp.reshape(x, newshape=(3, 1))", "x, shape="),
    ],
)
def test_the_patch_repairs(run, program, repair):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "removed-api"
    assert repair in outcome.repaired()


@pytest.mark.parametrize(
    "program",
    [
        "def f(k: jax.random.KeyArray, a: jnp.DeviceArray | None): ...\nf.__annotations__",
        "y = jnp.issubsctype(x, jnp.floating)",
        "x = jnp.reshape(x, newshape=(3, 1))",
        "y = type(x) != jnp.DeviceArray\nassert not y",
        "from jax.random import KeyArray as Key\ny = isinstance(x, Key)\nassert not y",
        "y = isinstance(x, jnp.DeviceArray)",
        "y = x.split(3)",
    ],
)
def test_each_form_is_repaired(run, program):
    outcome = run(SETUP + program)
    if "__annotations__" in program and sys.version_info >= (3, 14):  # they are evaluated lazily
        assert (outcome.cause, outcome.fix.summary) == ("removed-api", "write `jax.Array`.")
        return
    assert not outcome.fix.safe
    assert outcome.repaired()


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("from jax.experimental import loops", "fori_loop"),
        ("from jax.experimental.host_callback import id_print as show", "jax.debug.print('{}', x)"),
        ("type(x) in (list, jnp.DeviceArray)", "isinstance(x, jax.Array)"),
        ("from jax.random import KeyArray\nisinstance(x, (int, KeyArray))", "prng_key"),
        ("list(map(jax.random.shuffle, [jax.random.key(0)], [x]))", "independent=True"),
    ],
)
def test_unknown_intent_gets_advice_only(run, program, words):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "removed-api"
    assert words in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


@pytest.mark.parametrize(
    "program",
    [
        "jax.tree_mapp",
        "from jax.experimental import nothing",
        "np.product",
        "jnp.NaN",
        "jax.jit(lambda x: x)(x, a_min=0)",
    ],
)
def test_near_misses(run, program):
    assert run(SETUP + textwrap.dedent(program)).cause != "removed-api"

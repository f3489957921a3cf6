import textwrap

import pytest
from inline_snapshot import snapshot

SETUP = """\
import optax
optimizer, w = optax.lamb(0.1), jnp.ones(2)
state = optimizer.init(w)
"""


def test_report(run):
    outcome = run("""
        import optax
        optimizer = optax.adamw(0.1)
        weights = jnp.ones(2)
        updates, state = optimizer.update(weights * 2, optimizer.init(weights))
        weights = optax.apply_updates(weights, updates)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [missing-params]: `optimizer.update` got no `params`, and Optax's
  `add_decayed_weights` needs their current values to decay them.
 --> main.py:8
  |
8 | updates, state = optimizer.update(weights * 2, optimizer.init(weights))
  |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
   optimizer.update is called with params=None, and comes from
     `optax.adamw(0.1)` (main.py:6)

fix: pass the parameters as the third argument. (check it)
  - updates, state = optimizer.update(weights * 2, optimizer.init(weights))
  + updates, state = optimizer.update(weights * 2, optimizer.init(weights), weights)
  check that these are the parameters being updated.
more: jaxexplain show missing-params\
""")


@pytest.mark.parametrize(
    ("program", "repair"),
    [
        (
            """
            def step(params, grads):
                return optimizer.update(grads, state=state)
            jax.jit(step)(w, w)
            """,
            "params=params",
        ),
        (
            """
            def step(params=None):
                return optimizer.update(w, state, None)
            step(w)
            """,
            "state, params)",
        ),
    ],
)
def test_the_patch_repairs(run, program, repair):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "missing-params"
    assert repair in outcome.repaired()


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("optimizer.update(w, state)", "third argument"),
    ],
)
def test_unknown_intent_gets_advice_only(run, program, words):
    outcome = run(SETUP + textwrap.dedent(program))
    assert outcome.cause == "missing-params"
    assert words in " ".join(outcome.report.split())
    assert outcome.fix.diff is None


@pytest.mark.parametrize(
    "program",
    [
        "optimizer.update(w)",
        "steps = optax.MultiSteps(optax.sgd(0.1), 1)\nsteps.update([w, None], steps.init([w, w]))",
        "optimizer.update(w, state, w).missing",
    ],
)
def test_near_misses(run, program):
    assert run(SETUP + textwrap.dedent(program)).cause != "missing-params"

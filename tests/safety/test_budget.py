"""No time is measured here. The budget is set to nothing, or the work is counted."""

import sys

import jax
import pytest

import jaxexplain
from jaxexplain import _budget
from jaxexplain._engine import investigate
from jaxexplain._source import source

LONG = "@jax.jit\ndef f(x):\n" + "    x = np.sin(x)\n" * 300 + "f(1.0)\n"


def test_without_budget_for_the_cause_there_are_facts_and_a_word_on_it(run, monkeypatch):
    monkeypatch.setenv("JAXEXPLAIN_BUDGET", "0")
    outcome = run(LONG)
    assert (outcome.cause, outcome.diagnosis.fixes) == ("unrecognised", ())
    assert "cut short" in outcome.report


def test_without_budget_for_the_origin_the_cause_stands_and_has_no_patch(run, monkeypatch):
    monkeypatch.setattr(investigate, "FOR_THE_ORIGIN", 0)
    outcome = run("jnp.sum([1.0])")
    assert (outcome.cause, outcome.fix.diff) == ("list-as-array", None)
    assert "cut short" in outcome.report


@pytest.mark.parametrize(
    ("line", "end"), [("    x = np.sin(x)\n", ""), ("    x = x + 1\n", "    return x or 1\n")]
)
def test_four_times_the_source_is_about_four_times_the_work(line, end, run, monkeypatch):
    monkeypatch.setenv("JAXEXPLAIN_BUDGET", "30")
    charged, charge = [], _budget.charge
    monkeypatch.setattr(_budget, "charge", lambda steps: (charged.append(steps), charge(steps)))

    def work(count):
        charged.clear()
        assert run("@jax.jit\ndef f(x):\n" + line * count + end + "f(1.0)\n").cause
        return sum(charged)

    assert work(440) < 6 * work(110)


def test_past_the_clock_there_are_facts_and_no_origin_or_patch(run, monkeypatch):
    monkeypatch.setattr(_budget, "SECONDS", -1)
    monkeypatch.setattr(_budget, "_STRIDE", 0)
    outcome = run("jnp.sum([1.0])")
    assert (outcome.origin, outcome.diagnosis.fixes) == (None, ())
    assert "cut short" in outcome.report


def test_the_report_is_the_same_whether_or_not_jax_has_been_asked_before(run, monkeypatch):
    program = "x = jnp.ones((3, 5))\n" + "x = jnp.pad(x, 1)\n" * 40 + "x @ x"
    monkeypatch.setenv("JAXEXPLAIN_BUDGET", "0.02")
    assert run(program).report == run(program).report


def test_what_the_user_asks_for_searches_longer(run, monkeypatch):
    monkeypatch.setenv("JAXEXPLAIN_BUDGET", "0.02")
    program = "x = jnp.ones((3, 5))\n" + "x = jnp.pad(x, 1)\n" * 15 + "x @ x"
    assert "cut short" in run(program).report
    with _budget.generously():
        assert "cut short" not in run(program).report


@pytest.mark.parametrize("slip", ["{}['a']", "len(3)", "'a'.uper()", "int('a')", "import nothing"])
def test_an_error_that_is_not_about_jax_parses_nothing(slip, run, monkeypatch):
    parsed = []
    monkeypatch.setattr(source, "parse", parsed.append)
    outcome = run(f"x = jnp.ones(2)\n{slip}")
    assert (outcome.cause, parsed) == (None, [])


@pytest.mark.parametrize(
    "call", ["own.f(x)", "own.Box().g(x)", "own.Box()(x)", "own.made()(x)", "bound(x)", "later(x)"]
)
def test_a_jitted_function_that_fails_with_no_frame_is_found_through_the_users_code(
    call, run_files
):
    own = """
        import functools
        f = jax.jit(lambda sizes: 1, static_argnums=0)
        made = lambda: f
        later = functools.partial(f)
        class Box:
            @functools.partial(jax.jit, static_argnums=(0, 1))
            def g(self, sizes):
                return 1
            __call__ = g
    """
    main = f"import own\nx, bound, later = [1], own.Box().g, own.later\n{call}"
    assert run_files(main, own=own).cause == "unhashable-static"


def test_no_property_of_an_array_subclass_is_called(run):
    outcome = run("""
        calls = []
        class Table(np.ndarray):
            @property
            def shape(self):
                calls.append(1)
                return super().shape
        data = np.array(["a", 1], object).view(Table)
        try:
            jax.jit(lambda x: x)(data)
        except TypeError as error:
            calls.clear()
            error.calls = calls
            raise
    """)
    assert (outcome.cause, outcome.error.calls) == ("object-dtype", [])


def test_where_explain_found_nothing_a_later_look_finds_nothing(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(investigate, "best_finding", lambda evidence: None)
        outcome = run("jax.jit(lambda x: x)('text')")
    assert jaxexplain.diagnose(outcome.error) is None


@pytest.mark.parametrize(
    ("cause", "program"),
    [
        ("scan-return-pair", "jax.lax.scan(lambda c, x: c + x, 0.0, jnp.ones(3))"),
        ("none-operand", "f = jax.jit(lambda x, mask=None: mask.astype(float))\nf(1.0)"),
    ],
)
def test_disable_jit_loses_no_cause(cause, program, run):
    with jax.disable_jit():
        assert run(program).cause == cause


@pytest.mark.parametrize(
    ("cause", "decorator"),
    [("unregistered-class", ""), ("string-leaf", "@jax.tree_util.register_dataclass")],
)
def test_annotations_that_cannot_be_evaluated(cause, decorator, run):
    kind = "Missing" if sys.version_info >= (3, 14) else "'Missing'"
    outcome = run(f"""
        import dataclasses
        {decorator}
        @dataclasses.dataclass
        class State:
            w: {kind}
            name: str
        def step(state): return state.w
        jax.jit(step)(State(jnp.ones(2), "a"))
    """)
    assert outcome.cause == cause


def test_without_jaxs_frames_no_slip_is_guessed_and_the_report_says_so(python, tmp_path):
    (tmp_path / "main.py").write_text(
        "import jax, jax.numpy as jnp, jaxexplain\n"
        "def go_on(state):\n    _, levels = state\n    return levels > 1\n"
        "try:\n    jax.lax.while_loop(go_on, lambda state: state, (0, jnp.ones(3)))\n"
        "except TypeError as error:\n    print(jaxexplain.diagnose(error))"
    )
    report = " ".join(python("main.py").stdout.split())
    assert "JAX had removed its frames" in report and "swap" not in report


def test_without_jaxs_frames_a_cause_that_they_could_overturn_is_not_named(python, tmp_path):
    (tmp_path / "main.py").write_text(
        "import jax, jax.numpy as jnp, jaxexplain\n"
        "clip = jax.custom_vjp(lambda x, limit: x)\n"
        "clip.defvjp(lambda x, limit: (x, None), lambda _, g: (g,))\n"
        "for fail in (lambda: jax.grad(clip)(1.0, 2.0), lambda: jnp.ones(2) + jnp.ones(3)):\n"
        "    try:\n        fail()\n"
        "    except TypeError as error:\n        print(getattr(jaxexplain.diagnose(error), 'cause', None))"
    )
    first, second = python("main.py").stdout.split()
    assert first != "structure-mismatch" and second == "shape-mismatch"

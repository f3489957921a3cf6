"""What people would uninstall jaxexplain for."""

import contextlib
import gc
import importlib.metadata
import sys
import weakref

import jax
import jax.numpy as jnp
import pytest

from jaxexplain import diagnose, explain
from jaxexplain._engine import investigate


def test_never_runs_the_users_code_again(run):
    outcome = run("""
        calls = []
        class Loud:
            size = property(lambda self: calls.append("property"))
            def __init__(self):
                self.w = jnp.ones(2)
            def __eq__(self, other):
                calls.append("eq")
            def __len__(self):
                calls.append("len")
            def __hash__(self):
                return 0
            def __repr__(self):
                calls.append("repr")
                return "Loud"
        def items():
            calls.append("advanced")
            yield 1
        def make():
            calls.append("make")
            return {"a": items(), "b": Loud(), "c": {Loud(): "text"}}
        try:
            jax.jit(lambda tree: tree)(make())
        finally:
            by_jax = list(calls)
    """)
    program = sys.modules["main"]
    assert outcome.cause == "lazy-iterable"
    assert "<Loud>" in outcome.report
    assert program.calls == program.by_jax


@pytest.mark.parametrize("error", [KeyError(3), AssertionError(), StopIteration(), TypeError()])
def test_never_replaces_the_exception(error):
    def fail(x):
        raise error

    with pytest.raises(type(error)) as caught, explain():
        jax.jit(fail)(
            1.0,
        )
    assert caught.value is error
    assert diagnose(error) is None


def test_never_changes_type_text_cause_or_context():
    with pytest.raises(TypeError) as caught, explain():
        try:
            jax.jit(abs)("text")
        except TypeError as error:
            before = (error, error.args, str(error), error.__cause__, error.__context__)
            raise
    error = caught.value
    assert diagnose(error)
    assert (error, error.args, str(error), error.__cause__, error.__context__) == before


@pytest.mark.parametrize(("setting", "is_shown"), [("", False), ("1", True)])
def test_never_fails_on_top_of_the_error(monkeypatch, capsys, setting, is_shown):
    monkeypatch.setenv("JAXEXPLAIN_DEBUG", setting)
    monkeypatch.setitem(investigate.RULES, "broken", lambda evidence: 1 / 0)
    with pytest.raises(TypeError) as caught, explain():
        jax.jit(abs)("text")
    assert diagnose(caught.value).cause == "string-leaf"
    assert ("ZeroDivisionError" in capsys.readouterr().err) == is_shown


class Witness:
    """Lives exactly as long as the frames that hold it."""


def fails_above_jit(witness):
    explain(jax.jit(lambda tree: tree))({"w": jnp.ones(2), "witness": witness})


def fails_under_jit(witness):
    def body(x, held=witness):
        return x + None

    with explain():
        jax.jit(lambda x: x * 2)(1.0)
        body(jnp.ones(2))


def jax_alone_keeps_a_refused_argument():
    """JAX 0.4.38 leaves it in a reference cycle."""
    witness = Witness()
    alive = weakref.ref(witness)
    with contextlib.suppress(TypeError):
        jax.jit(lambda tree: tree)({"witness": witness})
    del witness
    return alive() is not None


@pytest.mark.parametrize("fail", [fails_above_jit, fails_under_jit])
def test_never_keeps_values_alive_not_even_until_a_collection(fail):
    with pytest.raises(TypeError):
        fail(Witness())  # the first diagnosis imports the rules
    witness = Witness()
    alive = weakref.ref(witness)
    gc.disable()
    try:
        try:
            fail(witness)
        except TypeError as error:
            kept = diagnose(error)
        del witness
        assert kept
        if fail is fails_above_jit and jax_alone_keeps_a_refused_argument():
            gc.collect()
        assert alive() is None
    finally:
        gc.enable()


def test_never_keeps_a_local_of_the_frame_that_goes_on_running():
    array = jnp.ones(3)
    alive = weakref.ref(array)
    try:
        with explain():
            array + None
    except TypeError as error:
        assert diagnose(error)
    del array
    assert alive() is None


def test_never_prints_the_users_data(run):
    outcome = run("""
        secret = "".join(["hunter", "2"])
        numbers = np.arange(3) + 7 * 111111
        data = {"a": secret, "b": np.array([secret]), "c": numbers.astype(object), "d": numbers}
        jax.jit(lambda data: data)(data)
    """)
    shown = outcome.report + str(outcome.diagnosis.to_dict()) + outcome.diagnosis._repr_html_()
    assert "hunter2" not in shown
    assert "77777" not in shown


@pytest.mark.parametrize(
    "program",
    [
        "jnp.asarray(np.array([1.0, None]))",
        "jnp.array([[1.0], [2.0, 3.0]])",
        "jax.grad(lambda x: x * 2)(jnp.ones(3))",
        "jax.grad(lambda n: n * 2.0)(3)",
    ],
)
def test_never_offers_a_patch_that_hides_the_error(run, program):
    outcome = run(program)
    added = [line for line in (outcome.fix.diff or "").splitlines() if line.startswith("+")]
    assert not any(word in line for line in added for word in ("zeros", "pad", "sum", "allow_int"))


def test_never_points_into_an_installed_package(run, tmp_path, monkeypatch):
    folder = tmp_path / "site-packages"
    folder.mkdir()
    (folder / "vendored.py").write_text(
        "import jax\n@jax.jit\ndef pool(x, how):\n    return x\ndef go(how):\n    return pool(1.0, how)\n"
    )
    monkeypatch.syspath_prepend(folder)
    outcome = run('import vendored\nvendored.go("max")')
    assert outcome.cause == "string-leaf"
    assert "--> main.py:6" in outcome.report
    assert "vendored.py" not in outcome.report
    assert all(fix.diff is None for fix in outcome.diagnosis.fixes)


def test_never_speaks_on_a_slip_in_the_handler_of_a_jax_error(run):
    outcome = run("""
        try:
            jnp.asarray(np.array(["a"], dtype=object))
        except TypeError:
            {}["fallback"]
    """)
    assert outcome.diagnosis is None
    assert not hasattr(outcome.error, "__notes__")


def test_never_pins_jax():
    needed = importlib.metadata.requires("jaxexplain")
    assert [need for need in needed if need.startswith("jax")] == ["jax>=0.4.38"]

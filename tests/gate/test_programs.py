"""Each program in programs/ says on its first line what the right answer is."""

from pathlib import Path

import jax
import pytest

FOLDER = Path(__file__).parent / "programs"

# Patched but not safe, and a word of what the report says to check.
TO_CHECK = {
    "allclose-sum": "no Python bool",
    "dataframe-sum": "column by column",
    "has-aux-order": "first value",
    "int64-wraps": "do not fit in int32",
    "list-ignores-unread-array": "the one you mean",
    "lookup-rounds-float64-table": "small differences",
    "map-listed-too-early": "uses it up",
    "max-nan": "NaN",
    "min-uint8": "fits the dtype",
    "normal-loc-scale": "meant for a later parameter",
    "np-other-caller-float64": "every other caller",
    "object-dtype-origin": "all else that reads it",
    "pandas-nan": "missing values",
    "register-breaks-isinstance": "traces the data",
    "register-drops-attribute": "from these fields alone",
    "register-leaf-elsewhere": "every instance",
    "register-setattr": "rebuilds it",
    "static-fix-wrong-caveat": "takes few values",
    "static-function-stale-dict": "holds or reads",
    "static-recompiles": "each compiles again",
    "static-stale-closure": "holds or reads",
    "store-chained": "keeps the old values",
    "store-hides-out-of-range": "out of range",
    "store-view": "keeps the old values",
}
# The program passes with its patch. What the patched text then has, and what it prints.
REPAIRED = {
    "cmath-sqrt": ("complex", ""),
    "devicearray-type-is": ("isinstance(", ""),
    "haiku-while-init": ("hk.running_init()", ""),
    "issubsctype": ("issubdtype(x.dtype", ""),
    "keyarray-isinstance": ("prng_key", ""),
    "map-listed-too-early": ("jnp.array(list(scaled))", "GOT [10 20 30]"),
    "math-pow-int": ("jnp.", "OUT 1e+10 0.1"),
    "np-argsort-kind": ("stable=True", ""),
    "np-put": ("inplace=False", ""),
    "pallas-store-rewritten": ("o_ref[1:] = y[1:]", ""),
    "ref-store-rewritten": ("r[0] = 5.0", ""),
    "return-effect": ("return y", "OUT 6.0"),
    "scipy-softmax-axis": ("softmax", ""),
    "store-numpy-caller": (".at[0]", "OUT [0. 2.]"),
}
ADVISED = {
    "index-made-float": "int32",
    "endless-iterator-listed": "take the next",
    "id-print-import": "jax.debug.print",
    "map-coordinates": "order",
    "return-lost-continuation": "no part of `fit`",
}
NEEDS = {"ref-store-rewritten": hasattr(jax, "new_ref")}


@pytest.fixture
def failed(run, failing):
    def failed(name):
        if not NEEDS.get(name, True):
            pytest.skip("this JAX has no such API")
        outcome = run((FOLDER / f"{name}.py").read_bytes())
        failing(outcome)
        return outcome

    x64 = jax.config.jax_enable_x64
    yield failed
    jax.config.update("jax_enable_x64", x64)


def test_every_program_has_an_answer():
    answered = {*TO_CHECK, *REPAIRED, *ADVISED, "check-config-as-data"}
    assert sorted(path.stem for path in FOLDER.glob("*.py")) == sorted(answered)


@pytest.mark.parametrize("name", TO_CHECK)
def test_the_patch_is_not_safe_and_says_what_to_check(name, failed):
    outcome = failed(name)
    assert outcome.fix.diff and not any(fix.safe for fix in outcome.diagnosis.fixes)
    assert TO_CHECK[name] in outcome.fix._check


@pytest.mark.parametrize("name", REPAIRED)
def test_the_patch_gives_what_was_meant(name, failed, capsys):
    written, printed = REPAIRED[name]
    outcome = failed(name)
    capsys.readouterr()
    assert written in outcome.repaired()
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize("name", ADVISED)
def test_there_is_advice_and_no_patch(name, failed):
    outcome = failed(name)
    assert outcome.fix.diff is None and ADVISED[name] in outcome.fix.summary


def test_each_patch_of_a_report_has_its_own_check(failed):
    static, branching = failed("static-fix-wrong-caveat").diagnosis.fixes
    assert static._check == "that it takes few values: each compiles again"
    assert branching.diff is None or "both now are" in branching._check


def test_check_would_make_a_frozen_config_static(run, capsys):
    assert run((FOLDER / "check-config-as-data.py").read_bytes()).error is None
    assert "fix: make `cfg` static" in capsys.readouterr().out

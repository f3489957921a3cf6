"""Each program in programs/ says on its first line what the right answer is."""

import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "programs"

# What the report says, and what it must not.
ANSWERS = {
    "accum-blamed-as-wrong-variable": (
        "`batch_size` is 16 (main.py:7), which `accum` = 3 (main.py:8) does not divide",
        "slice",
    ),
    "einsum-operand-listed-twice": ("the 0 is the first axis of `v` --> main.py:4", "operands[2]"),
    "endless-iterator-listed": ("next(keys)", "+ "),
    "gqa-check-letter-order": ("the 3 is the last axis of `k` --> main.py:8", "letters"),
    "new-obs-feature-preallocate": ("`obs` going in --> main.py:4", "grow"),
    "static-fix-wrong-caveat": ("fix: make `temperature` static", "traced by Flax"),
    "two-literals": ("change the 3 to 5 (main.py:3), or change the 5 to 3", "short"),
    "unsummed-prior-mean-advice": ('log_prob(p["offset"])` (main.py:4) has shape (2,)', "jnp.mean"),
    "unused-name-as-a-reason": ("the 10 is the length of `x` --> main.py:6", "helper"),
}
NEED_MORE_LIBRARIES = {"unsummed-prior-mean-advice"}
IN_A_SHELL = "stale-keys-swap-in-axes"


def test_every_program_has_an_answer():
    assert {path.stem for path in FOLDER.glob("*.py")} == {*ANSWERS, IN_A_SHELL}


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.wide] * (n in NEED_MORE_LIBRARIES)) for n in ANSWERS],
)
def test_a_program_gets_the_answer_on_its_first_line(name, run, failing):
    said, unsaid = ANSWERS[name]
    outcome = failing(run((FOLDER / f"{name}.py").read_bytes()))
    report = " ".join(outcome.report.split())
    assert said in report and unsaid not in report
    assert outcome.origin is None or name.startswith("static")


@pytest.mark.wide
def test_a_value_from_before_its_setting_changed_is_named_as_stale(python):
    printed = re.sub(r"\x1b\[[\d;]*m", "", python(FOLDER / f"{IN_A_SHELL}.py").stdout)
    fix = " ".join(printed.partition("fix: ")[2].split())
    assert fix.startswith("`keys` was made in In[5], before `cfg.chains` changed in In[6]. Run")
    assert "in_axes" not in fix

"""Each program in programs/ says on its first line what a replay must not get wrong."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "programs"

# What the report says, and what it must not.
ANSWERS = {
    "batched-solve-triangular": ("the 3 is the length of", "shape (3, 3, 3) -"),
    "del-of-a-key-ignored": ("the 2 is the last axis of `features()`", "3 items"),
    "equinox-pool-use-ceil": ("`in_features=48`", "27"),
    "field-counter-in-long-loop": ("the 100 is the first axis", " 14"),
    "nnx-conv-input-dilation": ("`in_features=34`", " 10"),
    "store-in-branch-not-taken": ("the 8 is the first axis", " 16"),
    "vstack-of-over-64-parts": ("shape (100, 4)", "(64, 4)"),
}
IN_A_SHELL = "false-origin-cell-that-died"


def test_every_program_has_an_answer():
    assert {path.stem for path in FOLDER.glob("*.py")} == {*ANSWERS, IN_A_SHELL}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_program_gets_the_answer_on_its_first_line(name, run, failing):
    said, unsaid = ANSWERS[name]
    outcome = failing(run((FOLDER / f"{name}.py").read_bytes()))
    report = " ".join(outcome.report.split())
    assert outcome.origin is None
    assert said in report and unsaid not in report


def test_no_line_is_cited_of_a_cell_that_died_before_it(python):
    report = python(FOLDER / f"{IN_A_SHELL}.py").stdout.partition("jaxexplain [")[2]
    assert "In[3]" in report and "In[4]" not in report

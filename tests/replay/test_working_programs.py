"""Each working program is run for real. Whatever the replay calls known has to be what it was."""

import json
import shutil
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
PROGRAMS = sorted(path.parent for path in BENCHMARKS.glob("pro*/*/main.py"))


@pytest.mark.wide
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.name)
def test_no_value_is_wrong_and_only_the_division_at_the_end_is_refused(program, python, tmp_path):
    shutil.copytree(program, tmp_path / "program")
    with (tmp_path / "program" / "main.py").open("a") as main:
        main.write("\n1 / 0\n")
    result = python(Path(__file__).with_name("truth.py"), "program")
    assert result.returncode == 0, result.stderr
    outcome = json.loads(result.stdout.splitlines()[-1])
    assert (outcome["wrong"], outcome["refused"]) == ([], [outcome["raised"]])
    assert outcome["known"] > 0

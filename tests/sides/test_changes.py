"""What has changed since the last commit, or since a cell was run."""

import subprocess
import textwrap

import pytest

PROGRAM = """
    width = 3
    hidden = {}
    x, w = jnp.ones((2, width)), jnp.ones((hidden, 5))
    x @ w
"""


@pytest.fixture
def git(tmp_path):
    def git(*words):
        author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        subprocess.run(["git", *author, *words], cwd=tmp_path, check=True, capture_output=True)

    git("init")
    return git


@pytest.fixture
def commit(git, run):
    def commit(program):
        assert run(program).error is None
        git("add", ".")
        git("commit", "-m", "Start")

    return commit


def changes_in(outcome):
    return {step["line"]: step["changed"] for step in outcome.diagnosis.to_dict()["trail"]}


def test_a_line_that_differs_from_the_last_commit_says_so(commit, run):
    commit(PROGRAM.format(3))
    outcome = run(PROGRAM.format(4))
    assert changes_in(outcome) == {5: False, 6: True, 7: False}
    assert "main.py:6 (changed since the last commit)" in outcome.report
    assert outcome.diagnosis._repr_html_().count("changed since") == 1
    assert outcome.origin is None


@pytest.mark.parametrize("state", ["no repository", "no commit", "untracked", "no git"])
def test_without_a_committed_text_nothing_is_said(state, request, run, tmp_path, monkeypatch):
    if state != "no repository":
        git = request.getfixturevalue("git")
    if state in ("untracked", "no git"):
        (tmp_path / ("main.py" if state == "no git" else "other.py")).write_text("width = 3\n")
        git("add", ".")
        git("commit", "-m", "Start")
    if state == "no git":
        monkeypatch.setenv("PATH", "")
    assert {*changes_in(run(PROGRAM.format(4))).values()} == {None}


def test_it_writes_nothing_and_runs_no_hook_filter_or_pager(commit, git, run, tmp_path):
    commit(PROGRAM.format(3))
    (tmp_path / ".gitattributes").write_text("*.py filter=loud diff=loud\n")
    for key in ("filter.loud.smudge", "filter.loud.clean", "diff.loud.textconv", "core.pager"):
        git("config", key, "touch ran")
    git("config", "core.fsmonitor", "touch ran")
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / ".git").rglob("*")}
    assert changes_in(run(PROGRAM.format(4)))[6]
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / ".git").rglob("*")} == before
    assert not (tmp_path / "ran").exists()


def test_a_patch_that_would_undo_a_part_of_a_larger_change_is_not_offered(commit, run):
    program = """
        x = jnp.ones((3, 4))
        {}
        scale = x.sum(axis=1{})
        x / scale
    """
    commit(program.format("", ", keepdims=True"))
    assert run(program.format("", "")).fix.diff
    larger = run(program.format("print('totals')", ""))
    assert larger.fix.diff is None and "undoes a part of your change" in " ".join(
        larger.report.split()
    )


SHELL = """
    from IPython.core.interactiveshell import InteractiveShell
    shell = InteractiveShell.instance()
    shell.run_cell("%load_ext jaxexplain\\n%colors nocolor\\nimport jax.numpy as jnp", True)
    for name, cell in {}:
        shell.run_cell(cell, store_history=True, cell_id=name)
"""


def report_after(python, *cells):
    printed = python("-c", textwrap.dedent(SHELL).format(cells)).stdout
    return " ".join(printed.partition("jaxexplain [")[2].split())


def test_a_value_that_was_made_before_its_setting_changed_is_stale(python):
    cells = ["walkers = 4", "start = jnp.zeros((walkers, 2))", "walkers = 6"]
    report = report_after(python, *enumerate([*cells, "start + jnp.ones((walkers, 2))"], 1))
    assert "`start` was made in In[3], before `walkers` changed in In[4]. Run that cell" in report


def test_a_cell_that_has_been_edited_and_run_again_is_quoted_as_it_ran(python):
    cells = [("a", "old = jnp.zeros(4)"), ("a", "new = jnp.zeros(6)"), ("b", "old + new")]
    report = report_after(python, *cells)
    assert "In[2]:1 (as it ran; since edited, and run as In[3]) 1 | old = jnp.zeros(4)" in report

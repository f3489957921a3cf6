import contextlib
import os
import pty
import subprocess
import sys

import pytest

from jaxexplain._hosts.cli import consent, fix
from jaxexplain._hosts.cli.files import rewrite
from jaxexplain._hosts.cli.program import Refusal

TWO_MISTAKES = """import jax.numpy as jnp
import shapes
print("output of the program")
total = jnp.sum([1.0, 2.0])  # first
assert total + shapes.area() == 9
"""
MODULE = "import jax.numpy as jnp\n\n\ndef area():\n    return jnp.prod([2.0, 3.0])\n"


@pytest.fixture
def jaxexplain(python):
    return lambda *words, **options: python("-m", "jaxexplain", *words, **options)


def test_the_diff_alone_is_on_stdout_and_git_applies_it(jaxexplain, tmp_path):
    script = tmp_path / "my script.py"
    before = "# coding: latin-1\r\nimport jax.numpy as jnp\r\nhöhe = jnp.sum([1.0])  # ü".encode(
        "latin-1"
    )
    script.write_bytes(before)
    done = jaxexplain("fix", script.name, text=False)
    assert (done.returncode, script.read_bytes()) == (1, before)
    subprocess.run(["git", "apply", "-"], input=done.stdout, cwd=tmp_path, check=True)
    assert script.read_bytes() == before.replace(b"[1.0]", b"jnp.asarray([1.0])")


def test_write_goes_on_until_the_program_passes(jaxexplain, tmp_path):
    real, link = tmp_path / "real.py", tmp_path / "link.py"
    real.write_text(TWO_MISTAKES)
    real.chmod(0o751)
    link.symlink_to(real)
    (tmp_path / "shapes.py").write_text(MODULE)
    done = jaxexplain("fix", "--write", "--unsafe", "link.py")
    assert done.returncode == 0, done.stderr
    assert "2 patches were applied" in done.stderr
    assert "output of the program" not in [line.strip() for line in done.stdout.splitlines()]
    assert real.read_text() == TWO_MISTAKES.replace("[1.0, 2.0]", "jnp.asarray([1.0, 2.0])")
    assert "jnp.asarray([2.0, 3.0])" in (tmp_path / "shapes.py").read_text()
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o751


def test_a_patch_that_is_not_safe_needs_asking_for(jaxexplain, tmp_path):
    script = tmp_path / "money.py"
    before = "import decimal, jax.numpy as jnp\nroot = jnp.sqrt(decimal.Decimal(4))\n"
    script.write_text(before)
    done = jaxexplain("fix", "--write", "money.py")
    assert (done.returncode, script.read_text()) == (1, before)
    assert "--unsafe applies it" in done.stderr
    done = jaxexplain("fix", "--write", "--unsafe", "money.py")
    *_, last, line = done.stderr.splitlines()
    assert done.returncode == 0 and "now runs to its end" in last and "passes" not in last
    assert line.startswith("  money.py:2: check ")


def at_a_terminal(folder, typed, *words):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "jaxexplain", *words]
    with subprocess.Popen(command, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs) as run:
        os.close(theirs)
        os.write(ours, typed)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that it has closed
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return run.returncode, shown.decode().replace("\r\n", "\n")


ASKED_TWICE = """import decimal, jax
root = jax.numpy.sqrt(decimal.Decimal(4))
@jax.jit
def scale(x, how):
    return x * len(how)
scale(root, "twice")
"""


def test_interactive_asks_about_each_patch_and_lists_the_lines_to_check(tmp_path):
    script = tmp_path / "money.py"
    script.write_text(ASKED_TWICE)
    status, shown = at_a_terminal(tmp_path, b"what\ny\ny\n", "fix", "-i", "money.py")
    assert status == 0 and shown.count("Apply this patch [y,n,q,?]? ") == 3
    assert "y - apply this patch" in shown and "+root = " in shown
    *_, last, line, _ = shown.splitlines()
    assert "now runs to its end. 2 patches were applied" in last
    assert line.startswith("  money.py:3: check ")  # an import has moved it down
    assert "float(" in script.read_text().splitlines()[2]


@pytest.mark.parametrize("typed", [b"n\n", b"q\n", b"\x04"])
def test_interactive_writes_nothing_without_a_yes(tmp_path, typed):
    script = tmp_path / "money.py"
    script.write_text(ASKED_TWICE)
    status, shown = at_a_terminal(tmp_path, typed, "fix", "--interactive", "money.py")
    assert (status, script.read_text()) == (1, ASKED_TWICE)
    assert shown.endswith("stopped, and the program still fails.\n")


@pytest.mark.parametrize(("more", "says"), [([], "needs a terminal"), (["--write"], "no --write")])
def test_interactive_refuses_in_one_line(jaxexplain, tmp_path, more, says):
    (tmp_path / "ran.py").write_text("print('ran')")
    done = jaxexplain("fix", "-i", *more, "ran.py", stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr and done.stderr.count("\n") == 1


def test_a_patch_that_leaves_the_same_error_is_rolled_back(jaxexplain, tmp_path):
    script = tmp_path / "stubborn.py"
    before = "import jax.numpy as jnp\njnp.asarray = eval('lambda x: x')\ntotal = jnp.sum([1.0])\n"
    script.write_text(before)
    done = jaxexplain("fix", "--write", "--unsafe", "stubborn.py")
    assert (done.returncode, script.read_text()) == (1, before)
    assert "rolled back" in done.stderr


def test_it_stops_after_the_last_round(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fix, "MAX_ROUNDS", 1)
    script = tmp_path / "many.py"
    script.write_text("import jax.numpy as jnp\na = jnp.sum([1.0])\nb = jnp.sum([1.0])\n")
    assert fix.fix(fix.Program.parse(["many.py"]), consent.any_patch) == 1
    assert "still fails after 1 rounds" in capfd.readouterr().err
    assert script.read_text().count("asarray") == 1


@pytest.mark.parametrize(
    ("text", "status", "says"),
    [
        ("pass", 0, "nothing to fix"),
        ("1 / 0", 1, "no patch"),
        ("print(", 1, "SyntaxError"),
        ("raise SystemExit(3)", 1, "ended with status 3"),
    ],
)
def test_with_nothing_to_patch(jaxexplain, tmp_path, text, status, says):
    (tmp_path / "plain.py").write_text(text)
    done = jaxexplain("fix", "--write", "plain.py")
    assert (done.returncode, done.stdout) == (status, "")
    assert says in done.stderr


@pytest.mark.parametrize(
    ("mode", "expected", "says"), [(0o444, b"old", "read-only"), (0o644, b"other", "changed while")]
)
def test_a_file_that_must_not_be_written_is_refused(tmp_path, mode, expected, says):
    file = tmp_path / "file.py"
    file.write_bytes(b"old")
    file.chmod(mode)
    with pytest.raises(Refusal, match=says):
        rewrite(str(file), expected, b"new")
    assert file.read_bytes() == b"old"


def test_an_interrupt_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def interrupt(handle):
        raise KeyboardInterrupt

    file = tmp_path / "file.py"
    file.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        rewrite(str(file), b"old", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]

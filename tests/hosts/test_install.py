import sys
import threading

import pytest

import jaxexplain

PROGRAM = """
import sys, threading
import jax, jaxexplain

def earlier(kind, error, traceback):
    print("earlier hook ran", file=sys.stderr)
    sys.__excepthook__(kind, error, traceback)

def fail(key):
    jax.jit(lambda state: state)({key: "text"})

def in_a_thread(key):
    thread = threading.Thread(target=fail, args=[key])
    thread.start()
    thread.join()

sys.excepthook = earlier
jaxexplain.install()
jaxexplain.uninstall()
in_a_thread("ignored")
jaxexplain.install()
jaxexplain.install()
in_a_thread("threaded")
fail("uncaught")
"""


def test_uncaught_errors_are_explained_in_threads_too(python, tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    done = python("program.py")
    assert done.returncode == 1
    assert "earlier hook ran" in done.stderr
    headlines = [
        line.split("`")[1] for line in done.stderr.splitlines() if line.startswith("jaxexplain [")
    ]
    assert headlines == ["state['threaded']", "state['uncaught']"]


def test_uninstall_restores_the_hooks():
    before = sys.excepthook, threading.excepthook
    jaxexplain.install()
    assert (sys.excepthook, threading.excepthook) != before
    jaxexplain.uninstall()
    jaxexplain.uninstall()
    assert (sys.excepthook, threading.excepthook) == before


def test_uninstall_leaves_a_later_hook_in_place(monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    jaxexplain.install()
    sys.excepthook = print
    jaxexplain.uninstall()
    assert sys.excepthook is print


ENDING = """
import sys, jax.numpy as jnp, jaxexplain
jaxexplain.install()
def main():
    try:
        jnp.ones(3) + jnp.ones(4)
    except TypeError:
        {}
{}
"""


@pytest.mark.parametrize(
    ("handler", "start", "status", "reports"),
    [
        ("sys.exit(3)", "main()", 3, 1),
        ("sys.exit(0)", "main()", 0, 0),
        ("pass", "main()", 0, 0),
        ("sys.exit(3)", "try:\n    main()\nexcept SystemExit:\n    pass", 0, 0),
        ("raise", "sys.excepthook = lambda *_: None\nmain()", 1, 1),
    ],
    ids=["exits", "exits well", "survives", "catches its exit", "replaces the hook"],
)
@pytest.mark.parametrize("launcher", [(), ("-m", "jaxexplain", "run")], ids=["install", "run"])
def test_an_error_that_ends_the_program_is_reported_once(
    handler, start, status, reports, launcher, python, tmp_path
):
    (tmp_path / "program.py").write_text(ENDING.format(handler, start))
    done = python(*launcher, "program.py")
    assert (done.returncode, done.stderr.count("jaxexplain [")) == (status, reports)

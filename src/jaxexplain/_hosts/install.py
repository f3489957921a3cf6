"""`install()`: explain every uncaught error of the process, in threads too."""

from __future__ import annotations

import atexit
import sys
import threading
from collections.abc import Callable
from typing import Any

from jaxexplain._guard import contained
from jaxexplain._hosts import capture
from jaxexplain._hosts.annotate import annotate, diagnoses
from jaxexplain._hosts.endings import (
    Ending,
    behind_exit,
    mark_as_shown,
    uncaught,
    was_shown,
)

_HOST = "install"


class _Hook:
    """An `excepthook` that adds the report, and then calls the hook that was there before."""

    def __init__(self, previous: Callable[..., Any]) -> None:
        self.previous = previous

    def __call__(self, *args: Any) -> Any:
        error = args[1] if len(args) == 3 else args[0].exc_value
        if _HOST in capture.hosts and error is not None:
            annotate(error)
            mark_as_shown(error)
        return self.previous(*args)


class _Exit:
    """Stands for `sys.exit`, which no hook hears of, and notes a failure in an error's handler."""

    ending: Ending | None = None

    def __init__(self, previous: Callable[..., Any]) -> None:
        self.previous = previous

    def __call__(self, *args: Any) -> Any:
        try:
            return self.previous(*args)
        except SystemExit as ending:
            error = behind_exit(ending)
            is_main = threading.current_thread() is threading.main_thread()
            _Exit.ending = Ending(error) if error and is_main else _Exit.ending
            raise


def _report_the_end() -> None:
    """Where another hook has taken the place of ours, or the program has ended by its own hand."""
    ending = _Exit.ending
    error = ending.error if ending and ending.has_ended_the_program else uncaught()
    if error is None or was_shown(error) or _HOST not in capture.hosts:
        return
    with contained():
        for diagnosis in diagnoses(error):
            print(f"\n{diagnosis}", file=sys.stderr)


def install() -> None:
    """Explain every uncaught error from now on, in all threads. Earlier hooks still run."""
    capture.add_host(_HOST)
    owner: Any
    for owner in (sys, threading):
        if not isinstance(owner.excepthook, _Hook):
            owner.excepthook = _Hook(owner.excepthook)
    if not isinstance(sys.exit, _Exit):
        sys.exit = _Exit(sys.exit)
        atexit.register(_report_the_end)


def uninstall() -> None:
    """Undo `install()`. Under a hook set later, ours stays in the chain and does nothing."""
    capture.hosts.discard(_HOST)
    owner: Any
    for owner in (sys, threading):
        if isinstance(owner.excepthook, _Hook):
            owner.excepthook = owner.excepthook.previous
    if isinstance(sys.exit, _Exit):
        sys.exit = sys.exit.previous
    atexit.unregister(_report_the_end)

"""`jaxexplain run`."""

from __future__ import annotations

import json
import os
import pickle
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from jaxexplain import _budget, _settings
from jaxexplain._diagnosis import Diagnosis
from jaxexplain._guard import contained
from jaxexplain._hosts.annotate import annotate, diagnoses, reports_lifted
from jaxexplain._hosts.cli.outcome import Failure
from jaxexplain._hosts.cli.program import Program
from jaxexplain._hosts.endings import behind_exit, is_from_jax, mark_as_shown
from jaxexplain._hosts.install import install


def run(program: Program, style: str, outcome_file: str | None) -> int:
    _settings.root = os.getcwd()
    if outcome_file:
        _record_threads(outcome_file)
        _budget.be_generous()
    install()
    try:
        program.execute()
    except SystemExit as ending:
        with contained():
            if error := behind_exit(ending):
                _finish(error, style, outcome_file, lambda: None)
        raise
    except BaseException as raised:
        # Raised on, so that the interpreter ends as it would have: exit code, signal, atexit.
        traceback, hook = _from_the_program(raised.__traceback__), sys.excepthook

        def show(kind: type[BaseException], error: BaseException, _: object) -> None:
            BaseException.with_traceback(error, traceback)
            _finish(error, style, outcome_file, lambda: hook(kind, error, traceback))

        sys.excepthook = show
        raise
    return 0


def _finish(error: BaseException, style: str, file: str | None, show: Callable[[], object]) -> None:
    annotate(error)
    with reports_lifted(error) as found:
        show()
    mark_as_shown(error)
    with contained():
        _report(found, style)
        if not found and style != "json" and is_from_jax(error):
            print("\njaxexplain: nothing to add to this error.", file=sys.stderr)
        if file:
            _record(error, found, file)


def _record(error: BaseException, found: list[Diagnosis], file: str) -> None:
    Path(file).write_bytes(pickle.dumps(Failure.of(error, found)))


def _record_threads(file: str) -> None:
    """An error in a thread leaves the exit status at 0. One in the main thread takes its place."""
    previous = threading.excepthook

    def record(failed: threading.ExceptHookArgs) -> None:
        if isinstance(error := failed.exc_value, Exception) and not os.path.exists(file):
            with contained():
                _record(error, [*diagnoses(error)], file)
        previous(failed)

    threading.excepthook = record


def _from_the_program(traceback: TracebackType | None) -> TracebackType | None:
    while traceback and traceback.tb_frame.f_globals.get("__package__") == __package__:
        traceback = traceback.tb_next
    return traceback


def _report(found: list[Diagnosis], style: str) -> None:
    if style == "json":
        for data in [diagnosis.to_dict() for diagnosis in found] or [None]:  # type: ignore[list-item]
            print(json.dumps(data), file=sys.stderr)
        return
    for diagnosis in found:
        from jaxexplain._report.terminal import print_report

        print(file=sys.stderr)
        print_report(diagnosis, sys.stderr, colour=sys.stderr.isatty())

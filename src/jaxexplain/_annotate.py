"""From an exception to its diagnosis, and to the one note that carries the report."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import islice

from jaxexplain import _capture, _settings
from jaxexplain._diagnosis import Diagnosis
from jaxexplain._guard import contained

_ATTRIBUTE = "_jaxexplain_diagnosis"
_NOTE_PREFIX = "jaxexplain ["
MAX_GROUP_MEMBERS = 15  # as many as Python prints


def diagnose(error: BaseException) -> Diagnosis | None:
    """The diagnosis of `error`, or None if no known cause can be shown. The error is not changed.

    For an error that went through `explain` this is what was found then. For any other it is what
    the remaining frames prove. For an exception group it is that of the first member with one.
    """
    if not isinstance(error, BaseException):
        raise TypeError(f"diagnose() takes an exception, not {type(error).__name__}")
    if _settings.enabled():
        with contained():
            for member in members(error):
                if diagnosis := recorded(member) or _investigate(member):
                    return diagnosis
    return None


def annotate(error: BaseException, *, last: bool = True) -> None:
    """Put the report on `error` as a note, in place of any from further in.

    `last` says that no other front door will see the error, so the frames kept for it can go.
    """
    if not _settings.enabled():
        return
    with contained():
        for member in members(error):
            try:
                if diagnosis := _investigate(member):
                    _attach(member, diagnosis)
            finally:
                if last:
                    _capture.release(member)


def recorded(error: BaseException) -> Diagnosis | None:
    record = vars(error).get(_ATTRIBUTE)
    return record.value if record else None


def members(error: BaseException) -> Iterator[BaseException]:
    """The error itself, or the first few errors in it if it is a group."""
    return islice(_flattened(error), MAX_GROUP_MEMBERS)


def other_notes(error: BaseException) -> list[object]:
    notes = vars(error).get("__notes__", [])
    return [note for note in notes if not (type(note) is str and note.startswith(_NOTE_PREFIX))]


def _flattened(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _flattened(member)
    else:
        yield error


def _investigate(error: BaseException) -> Diagnosis | None:
    if "jax" not in sys.modules or not isinstance(error, Exception) or not error.__traceback__:
        return None
    with contained():
        from jaxexplain._investigate import investigate

        return investigate(error)
    return None


def _attach(error: BaseException, diagnosis: Diagnosis) -> None:
    from jaxexplain._evidence.chain import behind

    report = str(diagnosis)
    for inner in behind(error):  # printed above `error`, so its report would show twice
        if recorded(inner):
            vars(inner)["__notes__"] = other_notes(inner)
    # Written to the instance's dict, because a frozen dataclass refuses `add_note`.
    vars(error)["__notes__"] = [*other_notes(error), report]
    vars(error)[_ATTRIBUTE] = _capture.Unpicklable(diagnosis)

"""A tap on the function with which JAX strips its own frames from a traceback."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import TracebackType
from typing import Any

from jaxexplain._jax.loading import once_it_works

_ATTRIBUTE = "_jaxexplain_frames"
_MODULE = "jax._src.traceback_util"


def before_filtering(listener: Callable[[TracebackType], None]) -> None:
    """Show `listener` each traceback that JAX is to strip, from now or once JAX loads."""
    once_it_works(lambda: _tap(listener))


def _tap(listener: Callable[[TracebackType], None]) -> bool:
    module: Any = sys.modules.get(_MODULE)
    original = getattr(module, "filter_traceback", None)
    if original is None:
        return False

    def filter_traceback(traceback: TracebackType, *args: Any, **kwargs: Any) -> Any:
        listener(traceback)
        return original(traceback, *args, **kwargs)

    module.filter_traceback = filter_traceback
    return True


def is_traceback_copy(error: BaseException) -> bool:
    """Whether JAX chained `error` only to show its frames, as it does in `remove_frames` mode."""
    return type(error).__name__ in ("UnfilteredStackTrace", "SimplifiedTraceback")


class LeftBehind:
    """Holds a value on an exception, and leaves it behind when that is pickled or deep-copied."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


def stripped_traceback(error: BaseException) -> TracebackType | None:
    kept = vars(error).get(_ATTRIBUTE)
    return kept.value if kept else None


def has_lost_frames(error: BaseException) -> bool:
    """Whether JAX stripped its frames with no front door there to keep them."""
    return was_filtered(error) and not stripped_traceback(error)


def was_filtered(error: BaseException) -> bool:
    said = getattr(sys.modules.get(_MODULE), "_simplified_tb_msg", None)
    notes = vars(error).get("__notes__")
    if type(said) is not str or type(notes) is not list:
        return False
    return any(type(note) is str and said in note for note in notes)


def release(error: BaseException) -> None:
    vars(error).pop(_ATTRIBUTE, None)


def keep(error: BaseException, traceback: TracebackType) -> None:
    vars(error).setdefault(_ATTRIBUTE, LeftBehind(traceback))

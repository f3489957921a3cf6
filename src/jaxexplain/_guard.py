"""The two boundaries that stop exceptions: round the user's objects, and round our own code.

KeyboardInterrupt and SystemExit cross both.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from jaxexplain import _settings


class _Unknown:
    def __repr__(self) -> str:
        return "UNKNOWN"


UNKNOWN: Any = _Unknown()
"""Stands for a value that could not be had. `None` cannot: it is often the culprit."""


def attempt(function: Callable[..., Any], *args: Any) -> Any:
    """`function(*args)`, or UNKNOWN if it raises. For calls that reach the user's objects."""
    try:
        return function(*args)
    except Exception:
        return UNKNOWN


@contextmanager
def contained() -> Iterator[None]:
    """Keep a fault of ours from taking the place of the user's error."""
    try:
        yield
    except Exception:
        if _settings.strict():
            raise
        if _settings.debugging():
            import traceback

            print("jaxexplain failed inside:", file=sys.stderr)
            traceback.print_exc(chain=False)

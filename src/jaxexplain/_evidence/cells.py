"""The cells of a running IPython, which have source but no file."""

from __future__ import annotations

import linecache
import sys
from typing import Any


def running_shell() -> Any:
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_ipython() if get_ipython else None


def text_in_memory(filename: str) -> str | None:
    """The source that a shell registered under `filename`."""
    entry = linecache.cache.get(filename)
    return "".join(entry[2]) if entry and len(entry) == 4 and entry[1] is None else None


def cell_number(text: str) -> int | None:
    """The number of the latest input with this text."""
    history = getattr(running_shell(), "history_manager", None)
    inputs = history.input_hist_parsed if history else []
    return next((n for n in range(len(inputs) - 1, 0, -1) if inputs[n] == text.rstrip("\n")), None)


def cell_filenames() -> list[str]:
    """The names under which cells were compiled, latest first."""
    if running_shell() is None:
        return []
    texts = {name: text_in_memory(name) for name in list(linecache.cache)}
    numbered = [(cell_number(text), name) for name, text in texts.items() if text]
    return [name for _, name in sorted((pair for pair in numbered if pair[0]), reverse=True)]

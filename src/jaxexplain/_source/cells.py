"""The cells of a running IPython, which have source but no file."""

from __future__ import annotations

import linecache
import re
import sys
from collections.abc import Mapping
from types import CodeType
from typing import Any

TIMED = ("<timed exec>", "<timed eval>")  # what `%time` compiles its code as


outcomes: dict[int, bool] = {}
"""By a cell's number, whether it ran to its end. The extension notes this for each."""


identities: dict[int, str] = {}
"""By the number of a run, the notebook's own name for the cell, where the front end gives one."""


def rerun_as(text: str) -> int | None:
    """The latest run of the same cell, if its text was another by then."""
    number = cell_number(text) or 0
    runs = [n for n, name in identities.items() if n > number and name == identities.get(number)]
    return max(runs, default=None)


def has_finished(text: str) -> bool:
    """Whether the latest run of a cell is known to have got to its end."""
    number = cell_number(text)
    errors = getattr(getattr(running_shell(), "history_manager", None), "exceptions", None)
    return outcomes.get(number or 0, errors is not None and number not in errors)


def is_top_level(code: CodeType) -> bool:
    """That of a module or a cell. IPython 7.34 names each statement of a cell by its line."""
    return code.co_name == "<module>" or code.co_name.startswith("<cell line:")


def running_shell() -> Any:
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_ipython() if get_ipython else None


def text_in_memory(filename: str) -> str | None:
    """The source that a shell registered under `filename`."""
    if entry := _old_ipython_cache().get(filename):
        return "".join(entry[2])
    entry = linecache.cache.get(filename)
    return "".join(entry[2]) if entry and len(entry) == 4 and entry[1] is None else None


def _old_ipython_cache() -> dict[str, Any]:
    """IPython 7 gives its cells a modification time, as if they were files, and lists them here."""
    return getattr(linecache, "_ipython_cache", {})


def timed_text(magic_locals: Mapping[str, Any]) -> str | None:
    """The code that `%time` is running. It registers none, so it is read from the magic's frame."""
    text = magic_locals.get("expr")
    return text if type(text) is str else None


def cell_number(text: str) -> int | None:
    """The number of the latest input that was compiled as this text, or that times it."""
    history = getattr(running_shell(), "history_manager", None)
    if history is None:
        return None
    for number in reversed(range(1, len(history.input_hist_raw))):
        parsed, typed = history.input_hist_parsed[number], history.input_hist_raw[number]
        if parsed == text.rstrip("\n") or _is_timed(text, typed):
            return number
    return None


def _is_timed(code: str, typed: str) -> bool:
    """Whether it is all that a `%time` or `%%capture` of the cell runs."""
    found = find_in(typed, code) if re.search("%time|%%capture", typed) else None
    if found is None:
        return False
    rest = typed[found.end() :].partition("\n")[0]
    return (
        bool(re.search(r"(%time( +--[\w-]+)*|%%capture.*\n)\s*$", typed[: found.start()]))
        and not rest.strip()
    )


def find_in(typed: str, code: str) -> re.Match[str] | None:
    """Where some code stands in a cell, whatever `%time` has done to its spaces."""
    return re.search(r"\s*".join(map(re.escape, "".join(code.split()))), typed)


def cell_as_typed(text: str) -> str | None:
    number = cell_number(text)
    return running_shell().history_manager.input_hist_raw[number] if number else None


def cell_filenames() -> list[str]:
    """The names under which cells were compiled, latest first."""
    history = getattr(running_shell(), "history_manager", None)
    if history is None:
        return []
    numbers = {text: number for number, text in enumerate(history.input_hist_parsed)}
    names = [*linecache.cache, *_old_ipython_cache()]
    texts = {name: (text_in_memory(name) or "").rstrip("\n") for name in names}
    found = [(numbers[text], name) for name, text in texts.items() if text and text in numbers]
    return [name for _, name in sorted(found, reverse=True)]

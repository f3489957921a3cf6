"""What has changed in a file since the last commit. Git is only asked for one stored text."""

from __future__ import annotations

import difflib
import os
import shutil
import subprocess
from typing import NamedTuple

from jaxexplain._patch import Patch, split_lines
from jaxexplain._source.source import Source

MAX_COMPARED = 2_000  # lines between the first change and the last
SECONDS = 2
# `cat-file` runs no hook or filter. In a partial clone it could fetch, which these forbid.
_GIT = ("--no-pager", "--no-optional-locks", "-c", "protocol.allow=never")
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"}


class _Difference(NamedTuple):
    committed: frozenset[str]
    changed: frozenset[int]  # the numbers of today's lines


class History:
    """Each file is compared once for a report."""

    def __init__(self) -> None:
        self._files: dict[str, _Difference | None] = {}

    def is_changed(self, source: Source, lines: range) -> bool | None:
        """None where there is no git, no commit or no such file in it."""
        found = self._of(source)
        return None if found is None else not found.changed.isdisjoint(lines)

    def is_partly_undone_by(self, source: Source, patch: Patch) -> bool:
        """Whether it puts committed lines back, and leaves other changes standing."""
        found = self._of(source)
        old = {each.start + 1 + at for each in patch.changes for at in range(len(each.old))}
        new = {line.rstrip() for each in patch.changes for line in each.new}
        if found is None or not (old and old <= found.changed and new <= found.committed):
            return False
        return sum(len(each.changed) for each in self._files.values() if each) > len(old)

    def _of(self, source: Source) -> _Difference | None:
        if source.file not in self._files:
            text = _committed(source.file, source.encoding) if source.encoding else None
            self._files[source.file] = None if text is None else _compared(text, source.text)
        return self._files[source.file]


def _committed(file: str, encoding: str) -> str | None:
    (folder, name), git = os.path.split(file), shutil.which("git")
    if git is None:
        return None
    try:
        return subprocess.run(
            [git, *_GIT, "-C", folder, "cat-file", "blob", f"HEAD:./{name}"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=os.environ | _OFFLINE,
            timeout=SECONDS,
            check=True,
        ).stdout.decode(encoding)
    except (OSError, subprocess.SubprocessError, UnicodeError):
        return None


def _shared(a: list[str], b: list[str]) -> int:
    """How many lines they begin with alike."""
    pairs = enumerate(zip(a, b, strict=False))
    return next((at for at, (x, y) in pairs if x != y), min(len(a), len(b)))


def _compared(committed: str, today: str) -> _Difference | None:
    old, new = ([line.rstrip() for line in split_lines(text)] for text in (committed, today))
    if not ({*old} & {*new}) - {""}:  # what is stored is no source, as under an encrypting filter
        return None
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    before, after = old[start : len(old) - end], new[start : len(new) - end]
    if len(before) + len(after) > MAX_COMPARED:
        return None
    blocks = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    changed = (range(start + k + 1, start + m + 1) for tag, _, _, k, m in blocks if tag != "equal")
    return _Difference(frozenset(old), frozenset(line for each in changed for line in each))

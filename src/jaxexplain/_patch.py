"""A change to one file or notebook cell, as lines of text, and its unified diff."""

from __future__ import annotations

import difflib
import os
import re
from dataclasses import dataclass

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def split_lines(text: str) -> list[str]:
    """Lines with their endings, as Python counts them: `str.splitlines` knows more breaks."""
    return _LINE.findall(text)


@dataclass(frozen=True)
class Change:
    start: int  # index of the first old line
    old: tuple[str, ...]
    new: tuple[str, ...]


@dataclass(frozen=True)
class Patch:
    file: str
    label: str
    encoding: str | None  # None for a notebook cell, which has no bytes
    before: str
    changes: tuple[Change, ...]

    @classmethod
    def between(cls, file: str, label: str, encoding: str | None, old: str, new: str) -> Patch:
        a, b = split_lines(old), split_lines(new)
        blocks = difflib.SequenceMatcher(None, a, b).get_opcodes()
        changes = tuple(
            Change(i, tuple(a[i:j]), tuple(b[k:m])) for tag, i, j, k, m in blocks if tag != "equal"
        )
        return cls(file, label, encoding, old, changes)

    def apply(self, text: str) -> str | None:
        """`text` with the changes made, or None if it lacks the lines that they replace."""
        lines = split_lines(text)
        for change in reversed(self.changes):
            span = slice(change.start, change.start + len(change.old))
            if [line.rstrip() for line in lines[span]] != [line.rstrip() for line in change.old]:
                return None
            lines[span] = change.new
        return "".join(lines)

    def lines_after(self, line: int) -> range:
        """The numbers of the lines that a line has become."""
        shift = 0
        for change in self.changes:
            if change.start < line <= change.start + len(change.old):
                return range(change.start + shift + 1, change.start + shift + len(change.new) + 1)
            if change.start < line:
                shift += len(change.new) - len(change.old)
        return range(line + shift, line + shift + 1)

    @property
    def diff(self) -> str:
        name = self.label.replace(os.sep, "/")
        end = "\t" if " " in name else ""  # where git and patch take a name with spaces to stop
        a, b = ("", "") if os.path.isabs(name) else ("a/", "b/")
        after = self.apply(self.before) or ""
        lines = difflib.unified_diff(
            split_lines(self.before), split_lines(after), a + name + end, b + name + end
        )
        return "".join(
            line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
            for line in lines
        )

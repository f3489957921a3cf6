"""What a diagnosis is. It holds only text and numbers, so it keeps no array or frame alive."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.text import Text

    from jaxexplain._patch import Patch


@dataclass(frozen=True)
class Culprit:
    """A value to blame. The report reads "<path> <description>", so the description has a verb."""

    path: str
    description: str
    _steps: tuple[str, ...] = field(default=(), repr=False)  # the path, split at each level
    _name: str | None = field(default=None, repr=False)  # the user's, if `path` is a position
    _brief: str | None = field(default=None, repr=False)  # what is left to say beside its side


@dataclass(frozen=True)
class Fix:
    summary: str
    code: str | None = None
    safe: bool = False  # no kind of patch is: see "Patches" in docs/limits.md
    _patch: Patch | None = field(default=None, repr=False)
    _check: str | None = field(default=None, repr=False)  # completes "check ..."

    @property
    def diff(self) -> str | None:
        return self._patch.diff if self._patch else None


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    text: str = ""
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Mark:
    """A place in the source, and a few words on it."""

    location: Location
    label: str
    is_repeated: bool = False  # whether the report has shown it already
    changed: bool | None = None  # whether its line differs from the last commit, if that is known
    rerun_as: int | None = None  # the number under which its cell has been run since, edited


@dataclass(frozen=True)
class Trail:
    """One side: what is in dispute about a value, and the lines that decide it."""

    heading: str
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class Diagnosis:
    """The cause of an error, the values to blame and the fixes, best first."""

    cause: str
    message: str
    culprits: tuple[Culprit, ...]
    fixes: tuple[Fix, ...]
    notes: tuple[str, ...] = ()
    _location: Location | None = field(default=None, repr=False)
    _origin: Location | None = field(default=None, repr=False)
    _marks: tuple[Mark, ...] = field(default=(), repr=False)
    _trails: tuple[Trail, ...] = field(default=(), repr=False)
    _is_cut: bool = field(default=False, repr=False)  # whether the budget ran out

    def to_dict(self) -> dict[str, Any]:
        """The diagnosis as plain JSON data."""
        where, origin = self._location, self._origin
        return {
            "cause": self.cause,
            "message": self.message,
            "location": where and {"file": where.file, "line": where.line},
            "origin": origin and {"file": origin.file, "line": origin.line},
            "trail": [
                {
                    "file": mark.location.file,
                    "line": mark.location.line,
                    "description": ": ".join(filter(None, [trail.heading, mark.label])),
                    "changed": mark.changed,
                }
                for trail in self._trails
                for mark in trail.marks
            ],
            "culprits": [{"path": c.path, "description": c.description} for c in self.culprits],
            "fixes": [
                {"summary": fix.summary, "code": fix.code, "diff": fix.diff, "safe": fix.safe}
                for fix in self.fixes
            ],
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        from jaxexplain._report.layout import plain_text

        return plain_text(self)

    def __rich__(self) -> Text:
        from jaxexplain._report.terminal import coloured

        return coloured(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from jaxexplain._report.html import html

        return html(self)


class DiagnosisWarning(UserWarning):
    """What `watch` warns with. Its text is the report."""

    def __init__(self, diagnosis: Diagnosis) -> None:
        super().__init__(diagnosis)
        self.diagnosis = diagnosis

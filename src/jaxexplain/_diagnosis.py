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
    """A place where the mistake may be, and a few words on it."""

    location: Location
    label: str


@dataclass(frozen=True)
class TrailStep:
    file: str
    line: int
    description: str
    is_shown: bool = True  # not if the report has this line elsewhere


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
    _trail: tuple[TrailStep, ...] = field(default=(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The diagnosis as plain JSON data."""
        where, origin = self._location, self._origin
        return {
            "cause": self.cause,
            "message": self.message,
            "location": where and {"file": where.file, "line": where.line},
            "origin": origin and {"file": origin.file, "line": origin.line},
            "trail": [
                {"file": step.file, "line": step.line, "description": step.description}
                for step in self._trail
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

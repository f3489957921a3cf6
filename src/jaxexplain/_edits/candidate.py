"""A fix that a rule or the search for a slip proposes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from jaxexplain._edits.operations import Edit


@dataclass(frozen=True)
class Candidate:
    """The gate makes a patch of its edits. `code` is shown where it makes none."""

    summary: str
    code: str | None = None
    edits: Sequence[Edit] = ()
    _: KW_ONLY
    check: str | None = None  # completes "check ..."; by default, what the rule says
    # A cast, slice, transpose or the like where the value is refused ends any such error.
    only_fits: bool = False

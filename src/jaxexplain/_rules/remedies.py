"""Fixes made of other fixes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from jaxexplain._edits.candidate import Candidate
from jaxexplain._rules.risks import joined

MAX_PATCHED = 8


def together(fixes: Sequence[Candidate], faults: int = 0) -> Candidate:
    """The first, with the edits and checks of all, if there is a patch for each of the faults."""
    is_whole = len(fixes) >= faults and all(fix.edits for fix in fixes)
    edits = [edit for fix in fixes for edit in fix.edits] if is_whole else []
    return replace(fixes[0], edits=edits, check=joined(*(fix.check for fix in fixes)))


def as_advice(fix: Candidate | None) -> Candidate | None:
    return fix and replace(fix, edits=())

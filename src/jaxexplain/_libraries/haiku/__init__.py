"""Haiku: what its errors are about."""

from __future__ import annotations

from jaxexplain._evidence.evidence import Evidence


def _raised_here(evidence: Evidence) -> bool:
    last = evidence.below[-1] if evidence.below else None
    return last is not None and last.package == "haiku" and last.instruction == "RAISE_VARARGS"


def is_outside_transform(evidence: Evidence) -> bool:
    if not _raised_here(evidence):
        return False
    is_module = "must be initialized inside an `hk.transform`" in evidence.message
    return is_module or evidence.below[-1].name == "assert_context"


def has_unexpected_state(evidence: Evidence) -> bool:
    """Whether a function that keeps state was transformed as one that keeps none."""
    return _raised_here(evidence) and type(evidence.error).__name__ == "NonEmptyStateError"


def makes_parameters_in_loop(evidence: Evidence) -> bool:
    return _raised_here(evidence) and evidence.below[-1].name == "assert_no_new_parameters"

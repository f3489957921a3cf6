"""An `error_if` that has failed. It runs in a callback, so only its text gets back to Python."""

from __future__ import annotations

import ast
import re
from typing import NamedTuple

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._source.program import modules_mentioning
from jaxexplain._source.site import Site
from jaxexplain._values.ownership import is_installed

_REASON = re.compile(r"EquinoxRuntimeError: (.+?)(?:\n\s*\n|\Z)", re.S)
_FRAME = re.compile(r'File "(.+)", line (\d+), in')


class Failed(NamedTuple):
    reason: str
    call: Site  # the user's innermost one, when the check was traced


def failed_at_run_time(evidence: Evidence) -> Failed | None:
    reasons = _REASON.findall(evidence.message)
    if not reasons and evidence.error_is("equinox.EquinoxRuntimeError"):
        reasons = [evidence.message.partition("\n\n")[0]]
    if not reasons or evidence.site is None:
        return None
    frames = [(f, int(n)) for f, n in _FRAME.findall(evidence.message) if not is_installed(f)]
    is_in_flight = any(
        frame.package not in ("jax", "jaxlib", "equinox") for frame in evidence.below
    )
    traced = _call_at(*frames[-1], evidence.site) if frames and not is_in_flight else None
    return Failed(" ".join(reasons[-1].split()), traced or evidence.site)


def _call_at(file: str, line: int, near: Site) -> Site | None:
    """The outermost that begins on the line."""
    modules = (m for m in modules_mentioning("(", near) if file.endswith(m.source.file))
    return next((call for m in modules for call in m.walk(ast.Call) if call.line == line), None)

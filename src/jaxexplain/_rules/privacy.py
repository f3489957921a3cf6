"""Which live integers and strings a report may show. People paste reports in public."""

from __future__ import annotations

import re

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._source import forms


def may_show(value: float | str, evidence: Evidence, size: int = 0) -> bool:
    """If the error's message or the source of the frames has it, or it is a position in `size`.

    Any other may have been read from data. Shapes, lengths and keys need not ask.
    """
    if type(value) is int and -size <= value < size:
        return True
    if re.search(rf"(?<![\w.]){re.escape(str(value))}(?!\.?\w)", evidence.message):
        return True
    unsigned = value if isinstance(value, str) else abs(value)
    modules = {frame.site.module for frame in evidence.user_frames if frame.site}
    literals = (each.literal for module in modules for each in module.walk(forms.Literal))
    return any(type(each) is type(value) and each == unsigned for each in literals)


def shown(value: int | str | None, evidence: Evidence, size: int = 0) -> str:
    """As it would be written, or `...`."""
    return repr(value) if value is None or may_show(value, evidence, size) else "..."

"""Entries of a traced dict that the function has no use for."""

from __future__ import annotations

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import atom, quoted, replace
from jaxexplain._evidence.suspects import Role, Suspect

MAX_DROPPED = 6


def drop_unused(suspects: list[Suspect]) -> Candidate | None:
    """Leave out the entries of a dict that the function takes only other entries from."""
    root = suspects[0].root
    if suspects[0].role is not Role.LEAF or type(root.value) is not dict:
        return None
    if len(suspects) > MAX_DROPPED or any(s.root is not root or s.reads != [] for s in suspects):
        return None
    if any(key.is_attribute for suspect in suspects for key in suspect.keys):
        return None  # a method may read it
    summary = "remove it from what you pass: the function never reads it."
    if not root.site or any(s.keys[1:] or type(s.keys[0].name) is not str for s in suspects):
        return Candidate(summary)
    names = [quoted(suspect.keys[0].name, root.site) for suspect in suspects]
    test = f"!= {names[0]}" if len(names) == 1 else f"not in ({', '.join(names)})"
    code = f"{{k: v for k, v in {atom(root.site)}.items() if k {test}}}"
    check = "that the function is not meant to read it, or to hand it back"
    return Candidate(summary, code, [replace(root.site, code)], check=check)
